#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/private_text.hpp"
#include "util/text.hpp"

namespace doctor::output {

/// Whose report it is.
struct Identity {
  std::string user;
  std::string home;
  Strings hosts;  ///< The names of this machine.
};

/// Where a text stands, which decides how the user's own name and home are written in it.
enum class Field { prose, environment, fact };

/// A part of a text.
struct HiddenPart {
  /// A stand-in takes the place of what no variable holds, such as another user or a UUID.
  enum class Kind { text, own_home, own_user, stand_in };
  Kind kind = Kind::text;
  std::string text;
};

/// Replaces home folders, user and host names, GPU UUIDs and serial numbers in text.
class NameHider {
 public:
  NameHider(const Identity& own, const PrivateText& others, Strings serials = {});

  std::string hide(std::string_view text, Field field);
  /// The parts of the text from `start` on. What comes before only tells what a word means.
  std::vector<HiddenPart> parts_of(std::string_view text, std::size_t start = 0);
  /// For fields that hold nothing else.
  std::string hide_host(const std::string& host);
  std::string hide_serial(std::string_view serial);

 private:
  struct Name {
    std::string text;
    bool is_host = false;
    bool is_own = false;
    bool is_everyday_word = false;
  };
  /// Takes the place of `length` bytes. The length is 0 where there is nothing to hide.
  struct Replacement {
    std::size_t length = 0;
    HiddenPart part;
  };

  void add(std::string_view name, bool is_host, bool is_own);
  Replacement replacement_at(std::string_view text, std::size_t at);
  Replacement name_at(std::string_view text, std::size_t at);
  Replacement longer_name_at(std::string_view text);
  HiddenPart part_for(const Name& name);
  Replacement uuid_at(std::string_view text);
  Replacement serial_at(std::string_view text);

  Strings homes_;  ///< The spellings of one folder.
  bool windows_ = false;
  /// By their first letters and digits, in lower case. The longest comes first.
  std::map<std::string, std::vector<Name>> names_;
  std::vector<Name> distinct_own_names_;  ///< In lower case. No ordinary word starts with one.
  Strings known_serials_;                 ///< Found without a label before them, as in a waiver.
  // Each gets a number when it is first seen, so that they can still be told apart.
  using Numbers = std::map<std::string, std::size_t>;
  Numbers users_;
  Numbers hosts_;
  Numbers uuids_;
  Numbers serials_;
};

}  // namespace doctor::output
