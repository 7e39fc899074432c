#pragma once

#include "engine/kernels/python_value.h"

#include <string_view>

// The built-in functions of Python that an expression may call.
namespace tw::python {

using Function = Value (*)(const List& arguments);

/// Throws ExpressionError for an unknown name.
Function functionNamed(std::string_view name);

} // namespace tw::python
