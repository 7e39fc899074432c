#pragma once

#include "engine/trial/kernel_call.h"
#include "engine/trial/space.h"
#include "engine/trial/task.h"
#include "engine/workloads/source/signature.h"

#include <filesystem>
#include <map>

namespace tw {

/// The name of this kind of workload.
inline constexpr const char* kernelKind = "kernel";

/// How a knob's value reaches the compiler.
enum class KnobKind { Macro, Flags, Pragma };
using KnobKinds = std::map<std::string, KnobKind>;

/// A kernel file, read and found sound. Its paths are absolute.
struct KernelFile {
    std::filesystem::path file;
    std::string name;
    std::filesystem::path source;
    std::optional<std::int64_t> flop;

    /// As written: they may hold {KNOB}, and paths from the file's folder.
    std::vector<std::string> flags;
    std::vector<std::filesystem::path> includePaths;
    std::vector<std::filesystem::path> libraryPaths;
    /// Names such as "m", or paths.
    std::vector<std::string> libraries;

    Space space;
    KnobKinds knobKinds;

    /// Without a key or a reference module.
    KernelCall call;

    /// The files that the source includes from its own folder and the include paths, whatever the knobs are.
    std::vector<std::filesystem::path> headers;
    /// Of the entry and the reference, by name: one for each argument, or none if the source does not show them.
    std::map<std::string, std::vector<Parameter>> parameters;
    /// What is allowed but is probably not meant.
    std::vector<std::string> notices;

    Task task() const;
    Config baseline() const { return space.configAt(space.baseline); }
    /// Where the file names no reference, the entry with the baseline's config is one.
    std::string referenceFunction() const {
        return call.referenceFunction.empty() ? call.entry : call.referenceFunction;
    }
    /// Whether some result must come from the reference function or the baseline.
    bool needsReference() const;
};

/// Runs nothing. Throws InputError, which gives a mistake's line, its key and the nearest valid name.
KernelFile readKernelFile(const std::filesystem::path& file);

} // namespace tw
