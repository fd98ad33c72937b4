#include "knowledge/credentials.hpp"

#include "knowledge/causes.hpp"
#include "knowledge/secret_forms.hpp"
#include "support/support.hpp"

namespace doctor::testing {
namespace {

using knowledge::without_credentials;

TEST_CASE("a credential goes in each form, and the text around it stays") {
  for (const std::string& form : secret_forms()) {
    for (const std::string secret : {"q7Zr4Kx9Lm2Vb8Tn5Wc3Hd6Jf", "0f3a9c1e7b5d4f6a8c2e0b1d"}) {
      INFO(form);
      const std::string hidden =
          without_credentials("nvcc failed " + replace_all(form, "{}", secret) + " and so on");
      CHECK_LACKS(hidden, secret.substr(4, 8));
      CHECK(hidden.starts_with("nvcc failed "));
      CHECK(hidden.ends_with(" and so on"));
      CHECK(without_credentials(hidden) == hidden);
    }
  }
}

TEST_CASE("only the secret goes") {
  for (const auto& [text, expected] : std::map<std::string, std::string>{
           {"https://bob:pw@example.org/x?token=abc&y=1",
            "https://[secret]@example.org/x?token=[secret]&y=1"},
           {"--password hunter -DAPI_KEY='a b'", "--password [secret] -DAPI_KEY='[secret]'"},
           {"Authorization: Bearer abc", "Authorization: Bearer [secret]"},
           {"-H 'Cookie: a=b; c=d' -v", "-H 'Cookie: [secret]' -v"},
           {"AccountKey=a/b==;Suffix=x", "AccountKey=[secret];Suffix=x"},
           {R"({\"token\": \"a b\", \"n\": 1})", R"({\"token\": \"[secret]\", \"n\": 1})"},
           {"['--token', 'abc', 'x']", "['--token', '[secret]', 'x']"},
           {"token: str = 'abc'", "token: str = '[secret]'"},
           {"token=SecretStr('abc'), n='x'", "token=SecretStr('[secret]'), n='x'"},
           {"password=Summer(2024) x", "password=[secret]) x"},
           {"PASSWORD= next", "PASSWORD= next"}}) {
    CHECK(without_credentials(text) == expected);
  }
}

TEST_CASE("what only resembles a credential stays") {
  for (const char* plain : {"Key was rejected by service",
                            "KeyError: '_driver'",
                            "max_tokens=5",
                            "a token is expected",
                            "-gencode arch=compute_90,code=sm_90",
                            "mkdir -p build && docker run -p 80:80 -u 1000:1000",
                            "docker://ubuntu:22.04@sha256:0123",
                            "https://example.org:8443/a@v1",
                            "tiktoken==0.7.0",
                            "git+https://example.org/a/b@main",
                            "https://discuss.example.org/t/no-kernel-image/123",
                            "--password-file /run/pw --token $TOKEN",
                            "use_auth_token=True",
                            "/opt/secret: no such file",
                            "undefined symbol: ns::token::get",
                            "GOOGLE_APPLICATION_CREDENTIALS=/etc/keys/a.json",
                            "python -u train.py",
                            "first token: 0.3s",
                            "next_token=tensor([5])",
                            "token=os.environ['HF_TOKEN']",
                            "add_special_token('<pad>')",
                            "Loading token ... done",
                            "| token | count |",
                            "echo a | sort",
                            "libc.so.6:memcpy@GLIBC_2.14"}) {
    CHECK(without_credentials(plain) == plain);
  }
  for (const std::string& cause : knowledge::cause_ids()) {
    const ManualPage page = knowledge::manual_page(cause).value();
    const std::string text = join({page.explanation, page.remedy, join(page.commands, "\n")}, "\n");
    CHECK(without_credentials(text) == text);
  }
}

TEST_CASE("a secret that was given to a program is known without its name") {
  const Strings known = knowledge::credentials_given(
      {{"DB_PASS", "correct horse"}, {"INDEX", "https://a:1b2c3d4e5f@x"}, {"SSH_KEY", "/a/b/key"}},
      {"train", "--token", "9z8y7x6w5v"});
  CHECK(without_credentials("correct horse, a:1b2c3d4e5f, 9z8y7x6w5v, /a/b/key", known) ==
        "[secret], [secret], [secret], /a/b/key");
}

TEST_CASE("a secret of any length goes whole") {
  const std::string secret(20000, 'q');
  for (const std::string& form : Strings{"token={}", "token=\"{}\"", "Cookie: a={}", "eyJ{}"}) {
    CHECK_LACKS(without_credentials(replace_all(form, "{}", secret)), "qq");
  }
}

}  // namespace
}  // namespace doctor::testing
