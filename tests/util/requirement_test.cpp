#include "util/requirement.hpp"

#include "support/support.hpp"

namespace doctor::testing {
namespace {

TEST_CASE("releases are ordered as PEP 440 orders them") {
  const Strings ordered{"0.0.9", "0.0.32", "0.0.32.post1", "0.0.32.post2", "1.0.dev1", "1.0a1",
                        "1.0b2", "1.0rc1", "1.0",          "1.0.1",        "1.10",     "1!0.1"};
  for (std::size_t i = 1; i < ordered.size(); ++i) {
    CHECK_MESSAGE(std::is_lt(compare_releases(ordered[i - 1], ordered[i])), ordered[i]);
  }
  CHECK(std::is_eq(compare_releases("2.8", "v2.8.0+cu128")));
}

TEST_CASE("a requirement allows the versions that pip would") {
  const std::vector<std::tuple<std::string, std::string, std::string>> rows{
      {"torch==2.8.0", "2.8.0+cu128", "2.8.1"},
      {"torch==2.8.0+cu126", "2.8.0+cu126", "2.8.0+cu128"},
      {"torch (>=2.2, <3)", "2.10.0", "3.0"},
      {"cuda-toolkit[cublas]==12.*", "12.9.1", "13.0"},
      {"nvidia-cudnn-cu12~=9.0", "9.17.1.4", "8.9.7"},
      {"a~=1.4.2", "1.4.9", "1.5.0"},
      {"a!=1.5.*", "1.6", "1.5.2"},
  };
  for (const auto& row : rows) {
    INFO(std::get<0>(row));
    CHECK(Requirement(std::get<0>(row)).allows(std::get<1>(row)));
    CHECK(!Requirement(std::get<0>(row)).allows(std::get<2>(row)));
  }
  CHECK(Requirement("a==2.27.3").wants_newer_than("2.21.5"));
  CHECK(!Requirement("a==2.27.3").wants_newer_than("2.28.0"));
  CHECK(Requirement("Jax_Cuda12.Plugin [with_cuda] == 1 ; os_name=='x'").str() ==
        "jax-cuda12-plugin[with-cuda]==1");
  CHECK(Requirement("a @ https://example.org/a.whl").str() == "a");
}

TEST_CASE("a distribution's name shows its CUDA version") {
  for (const char* name : {"cudf-cu12", "cupy-cuda12x", "spconv-cu126", "openmm-cuda-12",
                           "nvidia-cublas-cu12", "jax-cuda12-plugin", "nvidia-dali-cuda120"}) {
    CHECK_MESSAGE(cuda_major_in_name(name) == 12, name);
  }
  for (const char* name : {"nvidia-cublas", "cuda-toolkit", "py-cu1", "torch"}) {
    CHECK_MESSAGE(!cuda_major_in_name(name), name);
  }
  CHECK(name_for_cuda("nvidia-cudnn-cu13", 12) == "nvidia-cudnn-cu12");
  CHECK(name_for_cuda("nvidia-dali-cuda130", 12) == "nvidia-dali-cuda120");
}

}  // namespace
}  // namespace doctor::testing
