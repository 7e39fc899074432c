#pragma once

#include "engine/compiler/llvm/code.h"
#include "engine/trial/target.h"

// The functions that a kernel and a whole model both have.
namespace tw {

/// The parameters of a `run` function. A job gets the first four.
enum RunParameter { Inputs, Outputs, Packed, Scratch, Threads };

using JobEmitter = std::function<void(Code& code, const Values& arguments, const Int& index)>;

/// Defines a `run` function that hands its jobs to the caller's threads. One job is simply its body.
Value defineRun(IrModule& ir, const std::string& name, std::int64_t jobs, const JobEmitter& emitJob);

/// Defines a function that returns the bytes of so many floats.
void defineSize(IrModule& ir, const std::string& name, std::int64_t floats);

} // namespace tw
