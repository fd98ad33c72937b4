#pragma once

#include <algorithm>
#include <utility>
#include <vector>

/// The few calls on lists that C++20's std::ranges lacks.
namespace doctor {

template <class List, class Value>
bool has(const List& list, const Value& value) {
  return std::find(std::begin(list), std::end(list), value) != std::end(list);
}

/// The first element that passes the test, or null.
template <class List, class Test>
auto* first_where(List& list, Test test) {
  const auto found = std::ranges::find_if(list, test);
  return found != std::end(list) ? &*found : nullptr;
}

template <class T, class Value>
void add_once(std::vector<T>& list, Value&& value) {
  if (!has(list, value)) list.emplace_back(std::forward<Value>(value));
}

template <class T>
void append(std::vector<T>& list, const std::vector<T>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

}  // namespace doctor
