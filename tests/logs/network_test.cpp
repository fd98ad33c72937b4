#include "logs/samples.hpp"
#include "output/redaction.hpp"
#include "output/report_json.hpp"
#include "support/support.hpp"

namespace doctor::testing {
namespace {

/// Each finding's severity and subjects: "error mlx5_3:1".
std::string ports_blamed_in(const std::string& log) {
  Strings parts;
  for (const Finding& finding : explained(log).findings) {
    CHECK(finding.cause == "network-degraded");
    CHECK(!finding.fixes.empty());
    parts.push_back(name_of(finding.severity));
    for (const Subject& subject : finding.subjects) parts.push_back(subject.id);
  }
  return join(parts, " ");
}

std::string ibstat_of(int adapters, int down = -1) {
  std::string text;
  for (int i = 0; i < adapters; ++i) {
    text += formatted(
        "CA 'mlx5_{0}'\n\tCA type: MT4129\n\tNumber of ports: 1\n\tSystem image GUID: 0xa0{0}\n"
        "\tPort 1:\n\t\tState: {1}\n\t\tRate: 400\n\t\tPort GUID: 0xa0{0}\n"
        "\t\tLink layer: InfiniBand\n",
        i, i == down ? "Down\n\t\tPhysical state: Polling" : "Active\n\t\tPhysical state: LinkUp");
  }
  return text;
}

std::string ibstatus_of(int adapter, const std::string& layer, int rate, bool is_up = true) {
  return formatted(
      "Infiniband device 'mlx5_{}' port 1 status:\n\tstate:\t\t {}\n\trate:\t\t {} Gb/sec (4X)\n"
      "\tlink_layer:\t {}\n\n",
      adapter, is_up ? "4: ACTIVE" : "1: DOWN\n\tphys state:\t 2: Polling", rate, layer);
}

std::string each_line_after(const std::string& prefix, const std::string& text) {
  return prefix + replace_all(text, "\n", "\n" + prefix) + "\n";
}

std::string many_lines(const std::string& line, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += line + "\n";
  return text;
}

TEST_CASE("ibstat gives the same verdict however it was saved") {
  const std::string dump = ibstat_of(4, 0);
  std::string wide = "\xff\xfe";
  for (const char c : dump) wide += {c, '\0'};
  for (const std::string& text :
       {dump, wide, replace_all(dump, "\n", "\r\n"), replace_all(dump, "\t", ""),
        each_line_after("> ", dump), each_line_after("node7: ", dump),
        each_line_after(" 3: ", dump), each_line_after("[2025-03-01 10:00:00] ", dump),
        dump + "State: Active\nRate: 1\n", each_line_after("2025-03-01T10:00:00.1Z ", dump),
        many_lines("step done", 30'000) + dump}) {
    CHECK_MESSAGE(ports_blamed_in(text) == "error mlx5_0:1", text.substr(0, 60));
  }
  CHECK_CONTAINS(remarks_of(explained(ibstat_of(4))), "4 MT4129 InfiniBand ports active");
  CHECK(ports_blamed_in(ibstat_of(4) + "CA 'mlx5_4'\n\tPort 1:\n").empty());
  CHECK(ports_blamed_in(ibstat_of(1, 0)) == "warning");
}

TEST_CASE("the dumps of several hosts are judged apart, and their names redacted") {
  const Strings one = split(each_line_after("alpha1: ", ibstat_of(4, 2)), '\n');
  const Strings other = split(each_line_after("alpha2: ", ibstat_of(4)), '\n');
  std::string mixed;
  for (std::size_t i = 0; i < one.size(); ++i) mixed += one[i] + "\n" + other.at(i) + "\n";
  CHECK(ports_blamed_in(mixed) == "error mlx5_2:1");
  CHECK_CONTAINS(all_text(explained(mixed).findings.at(0)), "alpha1");
  CHECK_LACKS(output::report_to_json(output::redacted(explained(mixed))), "alpha");
  const std::string grouped = "-------\nalpha1\n-------\n" + ibstat_of(4, 1) +
                              "-------\nalpha2 (1)\n-------\n" + ibstat_of(4, 1);
  CHECK(ports_blamed_in(grouped) == "error mlx5_1:1 alpha1 error mlx5_1:1 alpha2");
}

TEST_CASE("ibstatus names no types, so only a port that stands alone is blamed for sure") {
  const auto four = [](const std::string& layer) {
    return ibstatus_of(0, layer, 400) + ibstatus_of(1, layer, 400) + ibstatus_of(2, layer, 400) +
           ibstatus_of(3, layer, 400);
  };
  CHECK(ports_blamed_in(four("InfiniBand") + ibstatus_of(4, "InfiniBand", 10, false)) ==
        "error mlx5_4:1");
  CHECK(ports_blamed_in(four("InfiniBand") + ibstatus_of(4, "InfiniBand", 200)) ==
        "warning mlx5_4:1");
  CHECK(ports_blamed_in(four("Ethernet") + ibstatus_of(4, "Ethernet", 100) +
                        ibstatus_of(5, "Ethernet", 100) + ibstatus_of(6, "Ethernet", 40, false) +
                        ibstatus_of(7, "Ethernet", 40, false))
            .empty());
  const std::string storage = "CA 'mlx5_4'\nCA type: MT4123\nPort 1:\nState: Active\nRate: 200\n";
  CHECK(ports_blamed_in(ibstat_of(4) + storage + four("InfiniBand") +
                        ibstatus_of(4, "InfiniBand", 200))
            .empty());
}

std::string only_lines_with(const std::string& text,
                            std::initializer_list<std::string_view> parts) {
  std::string kept;
  for (const std::string_view line : lines_of(text)) {
    if (contains_any(line, parts)) kept += std::string(line) + "\n";
  }
  return kept;
}

TEST_CASE("a dump that was filtered, cut or retyped still shows its port down") {
  const auto grepped = [](const std::string& text) {
    return ports_blamed_in(only_lines_with(text, {"CA '", "State", "Rate"}));
  };
  CHECK(grepped(ibstat_of(8, 3)) == "error mlx5_3:1");
  CHECK(grepped(ibstat_of(5, 3)) == "warning mlx5_3:1");
  CHECK(grepped(ibstat_of(9, 8)).empty());
  CHECK(grepped(ibstat_of(8)).empty());
  CHECK(grepped(ibstat_of(3) + "State: Down\n").empty());  // A spare second port.

  const std::string curly =
      replace_all(replace_all(ibstat_of(4, 1), " '", " \xe2\x80\x98"), "'", "\xe2\x80\x99");
  CHECK(ports_blamed_in(curly) == "error mlx5_1:1");

  const std::string block = "\tPort 1:\n\t\tState: Down\n\t\tPhysical state: Polling\n";
  CHECK(ports_blamed_in(block) == "warning");
  CHECK(ports_blamed_in(block + ibstat_of(4)) == "warning");
  CHECK(ports_blamed_in(only_lines_with(ibstat_of(8, 3), {"tate:"})) == "warning");
  CHECK(ports_blamed_in(only_lines_with(ibstat_of(8), {"tate:"})).empty());
  CHECK(ports_blamed_in(replace_all(block, "Polling", "Disabled") + ibstat_of(4)).empty());
  CHECK(ports_blamed_in("Port 1:\nState: Down\nSpeed: 1000\n").empty());
}

TEST_CASE("a later dump's further port is not lost in the finding of an earlier one") {
  const std::string more = replace_all(ibstat_of(8, 0), "0xa07\n\tPort 1:\n\t\tState: Active",
                                       "0xa07\n\tPort 1:\n\t\tState: Down");
  CHECK_CONTAINS(ports_blamed_in(ibstat_of(8, 0) + more), "mlx5_7:1");
}

TEST_CASE("ibv_devinfo is read too") {
  std::string text;
  for (int i = 0; i < 3; ++i) {
    text += formatted(
        "hca_id:\tmlx5_{}\n\tvendor_part_id:\t4129\n\t\tport:\t1\n\t\t\tstate:\t{}\n"
        "\t\t\tport_lid:\t7\n\t\t\tlink_layer:\tInfiniBand\n\n",
        i, i == 1 ? "PORT_DOWN (1)" : "PORT_ACTIVE (4)");
  }
  CHECK(ports_blamed_in(text) == "error mlx5_1:1");
}

TEST_CASE("real dumps and a real syslog name their ports") {
  const std::string captures = shared_path("captures");
  const auto capture = [&](const std::string& name) { return file_text(captures + "/" + name); };
  for (const char* name : {"some.down.1", "some.down.with.polling.1"}) {
    CHECK(ports_blamed_in(capture(formatted("gpud/ibstat.47.0.h100.{}", name))) ==
          "error mlx5_11:1 mlx5_5:1");
  }
  for (const char* name :
       {"a100.all.active.0", "h100.all.active.0", "h100.all.active.2", "h100.some.down.0"}) {
    const std::string dump = capture(formatted("gpud/ibstat.47.0.{}", name));
    CHECK_MESSAGE(ports_blamed_in(only_lines_with(dump, {"CA '", "State", "Rate"})).empty(), name);
  }
  CHECK(ports_blamed_in(capture("azurehpc-health-checks/1dev_6flap_syslog")) == "error ib6");
  CHECK(explained(capture("gpud/ibstat.39.0.a100.failed.ibpanic.exit-255.0")).status ==
        ReportStatus::incomplete);
}

/// One line for each time.
std::string syslog_at(const Strings& times, const std::string& message) {
  std::string text;
  for (const std::string& time : times) text += formatted("{} {}\n", time, message);
  return text;
}

TEST_CASE("a link flaps where it is lost five times within 24 hours") {
  const Strings five{"Dec 31 22:00:00", "Dec 31 23:00:00", "Jan  1 01:00:00", "Jan  1 02:00:00",
                     "Jan  1 21:59:00"};
  const Strings four(five.begin(), five.end() - 1);
  const auto lost = [](const std::string& name, const std::string& host = "node1") {
    return formatted("{} systemd-networkd[9]: {}: Lost carrier", host, name);
  };
  const std::string kernel = "mlx5_core 0000:1b:00.0 ens1np0: Link down";
  CHECK(ports_blamed_in(syslog_at(five, lost("ib0"))) == "error ib0");
  CHECK(ports_blamed_in(syslog_at(five, lost("enp3s0"))) == "warning enp3s0");
  CHECK(ports_blamed_in(syslog_at(five, "node1 kernel: " + kernel) +
                        syslog_at(five, lost("ens1np0"))) == "error ens1np0");
  CHECK(ports_blamed_in(syslog_at({"[ 900.1]", "[ 950.0]", "[2000.5]", "[2001.5]", "[9000.0]"},
                                  kernel)) == "error ens1np0");
  CHECK(ports_blamed_in(many_lines(kernel, 5)) == "warning ens1np0");

  CHECK(ports_blamed_in(syslog_at(five, lost("ib0") + " (again)\r")) == "error ib0");
  CHECK(ports_blamed_in("Dec 31 08:00:00 node1 kernel: Linux version 6.8.0\n" +
                        syslog_at(five, lost("ib0"))) == "error ib0");

  std::string boots;
  for (const std::string& time : five) {
    boots += syslog_at({time}, "node1 kernel: Linux version 6.8.0") +
             syslog_at({time}, "node1 kernel: " + kernel);
  }
  for (const std::string& text :
       {boots, syslog_at(four, lost("ib0")) + syslog_at({"Jan  1 22:01:00"}, lost("ib0")),
        syslog_at(four, lost("ib0")) + syslog_at(four, lost("ib1")),
        syslog_at(four, lost("ib0")) + syslog_at(four, lost("ib0", "node2")),
        syslog_at(four, lost("ens1np0")) + syslog_at(four, "node1 kernel: " + kernel),
        syslog_at(five, lost("veth12ab")), syslog_at(five, lost("docker0")),
        syslog_at(five, lost("wlp2s0"))}) {
    CHECK_MESSAGE(ports_blamed_in(text).empty(), text);
    CHECK(explained(text).status == ReportStatus::healthy);
  }
}

/// The lines once in each of six hours, with the hour in place of "HH".
std::string each_hour(const std::string& lines) {
  std::string text;
  for (int hour = 11; hour < 17; ++hour) text += replace_all(lines, "HH", std::to_string(hour));
  return text;
}

TEST_CASE("the RDMA core's lines show a flapping port") {
  const std::string start = "Dec 30 HH:00:00 n1 kernel: mlx5_core 0000:3b:00.0 ";
  const std::string down = start + "mlx5_3: Port: 1 Link DOWN\n";
  CHECK(ports_blamed_in(each_hour(down)) == "error mlx5_3:1");
  CHECK_CONTAINS(all_text(explained(each_hour(down)).findings.at(0)),
                 "mlx5_3/ports/1/counters/link_downed");
  CHECK(ports_blamed_in(each_hour(down + start + "ens1np0: Link down\n")) == "error ens1np0");
  CHECK(ports_blamed_in(each_hour(start + "mlx5_3: Port: 1 Link ACTIVE\n")).empty());
  CHECK(ports_blamed_in(each_hour(start + "mlx5_HH: Port: 1 Link DOWN\n")).empty());
}

TEST_CASE("shutdowns, an admin's orders and devices of one name are no flapping") {
  const std::string lost = "Dec 30 HH:00:10 n1 systemd-networkd[8]: ib0: Lost carrier\n";
  const std::string set_down = "Dec 30 HH:00:10 n1 systemd-networkd[8]: ib0: Link DOWN\n";
  const std::string boot = "Dec 30 HH:09:00 n1 kernel: Linux version 6.8.0\n";
  const std::string order = "Dec 30 HH:00:00 n1 systemd-logind[7]: System is rebooting.\n";
  const std::string end = "Dec 30 HH:00:20 n1 systemd[1]: Reached target System Shutdown.\n";
  const std::string eth0 = "Dec 30 10:00:00 n1 kernel: mlx5_core 0000:HH:00.0 eth0: Link down\n";
  for (const std::string& lines : {lost + boot, order + lost, lost + end, set_down + lost, eth0}) {
    CHECK_MESSAGE(ports_blamed_in(each_hour(lines)).empty(), lines);
  }
  const std::string later = replace_all(lost, ":00:10", ":20:00");
  const Strings others{later + lost + boot, order + lost + later, set_down + lost + later,
                       lost + replace_all(boot, " n1 ", " n2 "),
                       lost + replace_all(boot, ":09:", ":50:")};
  for (const std::string& lines : others) {
    CHECK_MESSAGE(ports_blamed_in(each_hour(lines)).starts_with("error ib0"), lines);
  }
}

TEST_CASE("a flood of lost links is counted, though its lines are not read again") {
  const Report report = explained(
      many_lines("Mar  3 10:00:00 node1 kernel: mlx5_core 0000:1b:00.0 eth2: Link down", 2100));
  CHECK_CONTAINS(report.findings.at(0).summary, "2100 times");
}

}  // namespace
}  // namespace doctor::testing
