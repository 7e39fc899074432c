#pragma once

#include "engine/workloads/source/python_value.h"

#include <string_view>

// The built-in functions of Python that an expression may call.
namespace tw::python {

using Function = Value (*)(const List& arguments);

/// Throws ExpressionError for an unknown name.
Function functionNamed(std::string_view name);

} // namespace tw::python
