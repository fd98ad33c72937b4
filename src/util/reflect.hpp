#pragma once

#include <algorithm>
#include <boost/describe.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "util/text.hpp"

/// Boost.Describe lists the members of a struct that are saved, and the values of an enum. Their
/// names are the file formats. A member that is left out of the list lives for one run only.
namespace doctor {

template <class T>
concept Described = boost::describe::has_describe_members<std::remove_const_t<T>>::value;

template <class E>
concept NamedEnum = boost::describe::has_describe_enumerators<E>::value;

/// A type that is saved as one word, such as a version.
template <class T>
concept SavedAsText = requires(const T& value) {
  value.str();
  T::parse(std::string_view());
};

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Args>
inline constexpr bool is_a<Template<Args...>, Template> = true;

/// Calls `visit(name, member)` for each listed member.
template <Described T, class Visit>
void for_each_field(T& object, const Visit& visit) {
  using namespace boost::describe;
  using Fields = describe_members<std::remove_const_t<T>, mod_public | mod_inherited>;
  // This compiles faster than mp_for_each, which makes a function for each field.
  [&]<template <class...> class List, class... Field>(List<Field...>) {
    (visit(Field::name, object.*Field::pointer), ...);
  }(Fields());
}

namespace reflect_detail {
std::string name_at(const Strings& names, int index);
int index_of(const Strings& names, std::string_view name);
}  // namespace reflect_detail

/// In the order of the values, with '-' for '_'.
template <NamedEnum E>
const Strings& all_names_of() {
  static const Strings names =
      []<template <class...> class List, class... Values>(List<Values...>) {
        return Strings{replace_all(Values::name, "_", "-")...};
      }(boost::describe::describe_enumerators<E>());
  return names;
}

template <NamedEnum E>
std::string name_of(E value) {
  return reflect_detail::name_at(all_names_of<E>(), static_cast<int>(value));
}

/// For saved reports. A name from a newer release gets a value of its own, after all the known
/// ones, and `name_of` gives that name back. So the report opens, and nothing in it is lost.
template <NamedEnum E>
E enum_from_report(std::string_view name) {
  return static_cast<E>(reflect_detail::index_of(all_names_of<E>(), name));
}

/// False for a value from a newer release.
template <NamedEnum E>
bool is_known(E value) {
  return static_cast<std::size_t>(value) < all_names_of<E>().size();
}

/// None for a name that this release does not know.
template <NamedEnum E>
std::optional<E> enum_named(std::string_view name) {
  const Strings& names = all_names_of<E>();
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<E>(found - names.begin());
}

}  // namespace doctor
