#pragma once

#include <string>
#include <string_view>

namespace tw::graph {

/// Names end up in JSON and on terminals, and protobuf promises nothing about their bytes or their length.
std::string printable(std::string_view text);

} // namespace tw::graph
