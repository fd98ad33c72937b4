#pragma once

#include "model/report.hpp"

namespace doctor::output {

/// The report without credentials, which no output may hold.
Report without_secrets(const Report& report);
/// Also without home folders, user and host names, GPU UUIDs and serial numbers. Its commands still
/// work for their user.
Report redacted(const Report& report);

}  // namespace doctor::output
