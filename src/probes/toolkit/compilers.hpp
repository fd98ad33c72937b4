#pragma once

#include "model/facts/all.hpp"
#include "probes/context.hpp"

namespace doctor::probes {

/// The compiler that nvcc's settings name, not yet looked for. `usual` is the one it takes from
/// PATH.
HostCompiler named_compiler(const os::Environment&, const Request&, const Nvcc&,
                            const std::string& usual);
/// For gcc and the compilers that take its options.
Compiler query_compiler(const Context&, const std::string& path, const os::Environment&);

}  // namespace doctor::probes
