#pragma once

#include <nlohmann/json_fwd.hpp>

#include <cstdint>
#include <optional>
#include <string_view>

namespace tw {

/// Two for each multiply-add of the direct algorithm, for TVM's own dense, batch_matmul and NCHW convolution
/// templates. Nothing for any other template, or for arguments that are not as those take them.
std::optional<std::int64_t> autoTvmFlop(std::string_view name, const nlohmann::json& arguments);

} // namespace tw
