#pragma once

#include "engine/toolchains/tool_settings.h"
#include "engine/workloads/proposal/proposal.h"

namespace tw {

/// Whether its name is that of a C or C++ source.
bool isKernelSource(const std::filesystem::path& file);

/// NAME.toml beside it.
std::filesystem::path kernelFileBeside(const std::filesystem::path& source);

/// Has a worker read the source, of which nothing is built or run. An empty entry is chosen. Throws Error.
Proposal proposeFor(const std::filesystem::path& source, const std::string& entry, const ToolSettings& tools);

/// If the proposal has one, and it is not there yet. Throws InputError if another file has its name.
void writeAdapter(const std::filesystem::path& source, const Proposal& proposal);

/// Writes that proposal beside the source. Throws InputError if a file is there already.
Proposal writeProposal(const std::filesystem::path& source, const std::string& entry, const ToolSettings& tools);

} // namespace tw
