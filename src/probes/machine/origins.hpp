#pragma once

#include <vector>

#include "model/facts/settings.hpp"
#include "probes/context.hpp"

namespace doctor::probes {

/// Finds the lines that give these variables the values that they have. No file is run.
SettingOrigins trace_settings(const Context& context, Shell shell,
                              std::vector<TracedSetting> wanted);

}  // namespace doctor::probes
