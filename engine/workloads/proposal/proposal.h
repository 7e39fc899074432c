#pragma once

#include <filesystem>
#include <string>
#include <variant>
#include <vector>

// A kernel file for a bare source. Nothing of the source is built or run:
//   unit       parses it with libclang
//   entries    finds the function to tune, and its parameters
//   adapter    wraps one that a kernel file cannot call
//   knobs      finds the macros that are worth varying
//   code       turns the function, and those it calls, into a small tree
//   trace      follows that tree with ranges for values, and sees what it does to each buffer
//   problem    chooses the scalars and the ranges, and
//   formula    finds each buffer's size in terms of the scalars.
// For OpenCL and CUDA, gpu_problem takes the place of the last four.
namespace tw {

struct ProposalRequest {
    std::filesystem::path source;
    /// Empty to choose one.
    std::string entry;
    /// What makes clang see the source as the user's compiler does.
    std::vector<std::string> parserFlags;
    /// Whether that compiler's flags are MSVC's.
    bool isMsvc = false;
    /// In place of the file's, unless it is empty.
    std::string text;
};

struct Proposal {
    std::string entry;
    /// The other functions that could be tuned.
    std::vector<std::string> otherEntries;
    /// The kernel file.
    std::string text;
    /// What the user must supply, or change in the source, before it can be tuned.
    std::vector<std::string> fillIn;
    /// What was guessed, and the source's own errors.
    std::vector<std::string> notes;
    /// Where no kernel file can call the function itself: a small source that does, and that the file names instead.
    std::string adapterName;
    std::string adapterText;
};

struct AnalysisFailure {
    std::string code;
    std::string message;
    bool isOfInput = false;
};

/// What tunewright-analyser writes, with toWire.
using AnalyserAnswer = std::variant<Proposal, AnalysisFailure>;

/// For tunewright-analyser alone. Throws Error.
Proposal analyseSource(const ProposalRequest& request);

} // namespace tw
