#pragma once

#include "model/report.hpp"

namespace doctor::output {

/// The names and secrets that the report shows anywhere, and those that it came with.
PrivateText private_text_in(const Report& report);

/// The report without credentials, which no output may hold.
Report without_secrets(const Report& report);
/// Also without home folders, user and host names, GPU UUIDs and serial numbers. Each of its fixes
/// still runs for its user, or says that it can't.
Report redacted(const Report& report);

}  // namespace doctor::output
