#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tw::fuzz {

/// The model with one of its numbers set to an extreme, or one of its lists made shorter or longer. Changed bytes
/// seldom do that, because protobuf's lengths then disagree. Nothing if the bytes are no model.
std::optional<std::string> mutatedModel(std::string_view bytes, unsigned seed);

} // namespace tw::fuzz
