#pragma once

#include <memory>
#include <string>
#include <utility>

#include "util/reflect.hpp"

namespace doctor {

/// Only `absent` says that the thing is not there. Every other reason means "could not look".
BOOST_DEFINE_ENUM_CLASS(Reason, not_requested, not_applicable, absent, blocked, denied, timed_out,
                        crashed, failed, not_recorded)

struct Missing {
  Reason reason = Reason::not_requested;
  std::string detail;
};
BOOST_DESCRIBE_STRUCT(Missing, (), (reason, detail))

/// A value, or the reason there is none. The value is immutable and copies share it.
template <class T>
class Observed {
 public:
  Observed() = default;
  Observed(T value) : value_(std::make_shared<const T>(std::move(value))) {}
  Observed(Missing why) : why_(std::move(why)) {}
  Observed(std::shared_ptr<const T> value, Missing why)
      : value_(std::move(value)), why_(std::move(why)) {}

  explicit operator bool() const { return value_ != nullptr; }
  const T& operator*() const { return *value_; }
  const T* operator->() const { return value_.get(); }
  T value_or(T fallback) const { return value_ ? *value_ : std::move(fallback); }
  const std::shared_ptr<const T>& shared() const { return value_; }

  const Missing& why() const { return why_; }
  bool is(Reason reason) const { return !value_ && why_.reason == reason; }

 private:
  std::shared_ptr<const T> value_;
  Missing why_;
};

}  // namespace doctor
