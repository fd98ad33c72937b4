#include "output/name_hider.hpp"

#include <algorithm>
#include <functional>

#include "knowledge/private_names.hpp"
#include "output/name_meaning.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"
#include "util/unicode.hpp"

namespace doctor::output {
namespace {

using PartKind = HiddenPart::Kind;

constexpr std::size_t shortest_serial = 8;
constexpr std::size_t shortest_distinct_name = 7;
constexpr std::string_view other_user = "someone-";
constexpr std::string_view other_host = "host-";

std::string_view leading_run(std::string_view text, std::string_view characters) {
  return text.substr(0, text.find_first_not_of(characters));
}

std::string first_run_in_lower_case(std::string_view text) {
  return lowercase({text.begin(), std::ranges::find_if_not(text, is_alphanumeric)});
}

/// The length of the stand-in that starts the text, or 0. A report may be redacted twice.
std::size_t stand_in_length(std::string_view text) {
  for (const std::string_view start : {other_user, other_host}) {
    if (!text.starts_with(start)) continue;
    const std::size_t digits = leading_run(text.substr(start.size()), "0123456789").size();
    // A longer number is part of a real name.
    if (digits > 0 && digits < 3 && text[start.size()] != '0') return start.size() + digits;
  }
  return 0;
}

bool ends_word(std::string_view rest) { return rest.empty() || !is_alphanumeric(rest[0]); }

// /home/al.smith and /home/al-2 are not in /home/al.
bool ends_folder(std::string_view rest) {
  if (rest.starts_with('.')) return ends_word(rest.substr(1));
  return ends_word(rest) && !starts_with_any(rest, {"_", "-"}) &&
         (rest.empty() || (rest[0] & 0x80) == 0);
}

std::size_t number_of(std::map<std::string, std::size_t>& seen, std::string_view entry) {
  return seen.emplace(entry, seen.size() + 1).first->second;
}

/// "node1" for "node1.example.org", and an address as it is.
std::string_view short_host_name(std::string_view host) {
  return all_digits(before(host, ".")) ? host : before(host, ".");
}

}  // namespace

NameHider::NameHider(const Identity& own, const PrivateText& others, Strings serials)
    : windows_(path::is_windows(own.home)), known_serials_(std::move(serials)) {
  std::erase_if(known_serials_, [](const std::string& s) { return s.size() < shortest_serial; });
  const std::string home = path::tidy(own.home);
  if (path::is_absolute(own.home) &&
      !is_one_of(home, {"/", "/tmp", "/usr", "/opt", "/var", "/home"})) {
    homes_ = {home, valid_utf8(home)};
  }
  add(own.user, false, true);
  for (const std::string& user : others.users) add(user, false, false);
  for (const std::string& host : own.hosts) {
    add(host, true, true);
    add(short_host_name(host), true, true);
  }
  for (const std::string& host : others.hosts) {
    add(host, true, false);
    add(short_host_name(host), true, false);
  }
}

void NameHider::add(std::string_view name, bool is_host, bool is_own) {
  using namespace knowledge;
  const bool is_own_stand_in = is_own && name == "username";
  if (name.empty() || all_digits(name) || stand_in_length(name) == name.size() ||
      (is_plain_word(PlainWord::nobody, name) && !is_own_stand_in)) {
    return;
  }
  const bool is_everyday_word =
      name.size() < 3 || is_own_stand_in || is_plain_word(PlainWord::everyday, name);
  if (is_own && !is_everyday_word && name.size() >= shortest_distinct_name) {
    distinct_own_names_.push_back({lowercase(name), is_host});
  }
  std::vector<Name>& alike = names_[first_run_in_lower_case(name)];
  const auto is_shorter = [&](const Name& other) { return other.text.size() < name.size(); };
  alike.insert(std::ranges::find_if(alike, is_shorter),
               {std::string(name), is_host, is_own, is_everyday_word});
}

std::string NameHider::hide(std::string_view text, Field field) {
  const auto by_field = [&](const char* prose, const char* environment, const char* fact) {
    if (field == Field::prose) return prose;
    return field == Field::environment ? environment : fact;
  };
  // The facts keep the shape of a real machine's, so that they can be judged again.
  const char* home = windows_ ? by_field("~", "%USERPROFILE%", "C:\\Users\\username")
                              : by_field("~", "$HOME", "/home/username");
  const char* user = by_field("username", windows_ ? "%USERNAME%" : "$USER", "username");
  std::string result;
  for (const HiddenPart& part : parts_of(text)) {
    if (part.kind == PartKind::own_home) result += home;
    if (part.kind == PartKind::own_user) result += user;
    result += part.text;
  }
  return result;
}

std::vector<HiddenPart> NameHider::parts_of(std::string_view text, std::size_t start) {
  std::vector<HiddenPart> parts;
  const auto keep = [&](std::string_view more) {
    if (parts.empty() || parts.back().kind != PartKind::text) parts.emplace_back();
    parts.back().text += more;
  };
  bool starts_word = true;
  for (std::size_t at = start; at < text.size();) {
    // "-I/home/alice" starts a path too.
    const bool follows_option = at >= start + 2 && text[at - 2] == '-' && text[at] == '/';
    Replacement next;
    if (starts_word || follows_option) next = replacement_at(text, at);
    if (next.length > 0) {
      parts.push_back(std::move(next.part));
    } else {
      next.length = text[at] == '\x1b' ? terminal_sequence_length(text.substr(at)) : 1;
      keep(text.substr(at, next.length));
    }
    const bool ends_escape = at > 0 && starts_with_any(text.substr(at - 1), {"\\n", "\\t"});
    starts_word = !is_alphanumeric(text[at]) || ends_escape;
    at += next.length;
  }
  return parts;
}

NameHider::Replacement NameHider::replacement_at(std::string_view text, std::size_t at) {
  const std::string_view rest = text.substr(at);
  for (const std::string& home : homes_) {
    if (rest.starts_with(home) && ends_folder(rest.substr(home.size()))) {
      return {home.size(), {PartKind::own_home}};
    }
  }
  if (const Replacement name = name_at(text, at); name.length > 0) return name;
  if (const Replacement name = longer_name_at(rest); name.length > 0) return name;
  if (const std::size_t length = stand_in_length(rest); length > 0 && rest[0] == other_user[0]) {
    return {length, {PartKind::stand_in, std::string(rest.substr(0, length))}};
  }
  for (const std::string& serial : known_serials_) {
    if (rest.starts_with(serial) && ends_word(rest.substr(serial.size()))) {
      return {serial.size(), {PartKind::stand_in, hide_serial(serial)}};
    }
  }
  if (starts_with_any(rest, {"GPU-", "MIG-"})) return uuid_at(rest);
  if (starts_with_any(rest, {"Serial", "serial"})) return serial_at(rest);
  return {};
}

NameHider::Replacement NameHider::name_at(std::string_view text, std::size_t at) {
  const std::string_view left = text.substr(0, at);
  const std::string_view rest = text.substr(at);
  const auto alike = names_.find(first_run_in_lower_case(rest));
  if (alike == names_.end()) return {};
  const Name* found = nullptr;
  for (const Name& name : alike->second) {
    const std::string_view word = rest.substr(0, name.text.size());
    const std::string_view right = rest.substr(word.size());
    if (found != nullptr && word.size() < found->text.size()) break;
    const bool is_same = name.is_host ? lowercase(word) == lowercase(name.text) : word == name.text;
    if (!is_same || !ends_word(right)) continue;
    // A user and a host may have one name.
    if (name.is_host ? stands_for_host(left, right) : stands_for_user(left, right)) {
      return {word.size(), part_for(name)};
    }
    const bool may_be_software =
        name.is_host && std::ranges::all_of(word, is_letter) && is_in_path_of_software(left);
    if (found == nullptr && !name.is_everyday_word && !may_be_software) found = &name;
  }
  if (found == nullptr) return {};
  return {found->text.size(), part_for(*found)};
}

// "jsmith2024", "JSmithEnv" and "node17ib" still tell who or what is meant. No variable holds them.
NameHider::Replacement NameHider::longer_name_at(std::string_view text) {
  for (const Name& own : distinct_own_names_) {
    const std::size_t size = own.text.size();
    if (text.size() <= size || lowercase(text.substr(0, size)) != own.text) continue;
    const char next = text[size];
    const bool starts_part = is_digit(next) != is_digit(own.text.back()) || next != to_lower(next);
    if (!is_alphanumeric(next) || !starts_part) continue;
    const std::string word(
        text.substr(0, size + first_run_in_lower_case(text.substr(size)).size()));
    return {word.size(), part_for({word, own.is_host})};
  }
  return {};
}

HiddenPart NameHider::part_for(const Name& name) {
  if (name.is_own) {
    return name.is_host ? HiddenPart{PartKind::stand_in, "host"} : HiddenPart{PartKind::own_user};
  }
  if (!name.is_host) {
    return {PartKind::stand_in, formatted("{}{}", other_user, number_of(users_, name.text))};
  }
  const std::size_t number = number_of(hosts_, lowercase(short_host_name(name.text)));
  return {PartKind::stand_in, formatted("{}{}", other_host, number)};
}

std::string NameHider::hide_host(const std::string& host) {
  return hide("@" + host, Field::prose).substr(1);
}

std::string NameHider::hide_serial(std::string_view serial) {
  return serial.empty() ? "" : std::to_string(number_of(serials_, serial));
}

// A UUID may be cut short while it stays unique, so its first eight digits say which GPU it is.
NameHider::Replacement NameHider::uuid_at(std::string_view text) {
  const std::string_view prefix = text.substr(0, 4);
  const std::string_view digits = leading_run(text.substr(4), "0123456789abcdefABCDEF-");
  const std::string_view first = before(digits, "-");
  if (first.size() != 8) return {};
  const std::size_t length = prefix.size() + digits.size();
  if (first.starts_with("00000")) {
    return {length, {PartKind::stand_in, std::string(text.substr(0, length))}};
  }
  std::string hidden = formatted("{}{:08}", prefix, number_of(uuids_, lowercase(first)));
  for (const char c : digits.substr(8)) hidden += c == '-' ? '-' : '0';
  return {length, {PartKind::stand_in, hidden}};
}

NameHider::Replacement NameHider::serial_at(std::string_view text) {
  constexpr std::size_t longest_label = 63;
  const std::string_view name = leading_run(text.substr(0, longest_label), "SNserialnumbo_:=\"' .");
  const std::string_view serial = leading_run(text.substr(name.size()), "0123456789");
  if (serial.size() < shortest_serial) return {};
  return {name.size() + serial.size(),
          {PartKind::stand_in, formatted("{}{}", name, hide_serial(serial))}};
}

}  // namespace doctor::output
