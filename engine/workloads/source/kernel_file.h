#pragma once

#include "engine/trial/kernel_call.h"
#include "engine/trial/space.h"
#include "engine/trial/task.h"
#include "engine/workloads/program/program.h"
#include "engine/workloads/source/gpu/gpu_kernel.h"
#include "engine/workloads/source/scalars.h"
#include "engine/workloads/source/signature.h"

#include <array>
#include <filesystem>
#include <map>

namespace tw {

/// The name of this kind of workload.
inline constexpr const char* kernelKind = "kernel";

/// How a knob's value reaches the compiler.
enum class KnobKind { Macro, Flags, Pragma, Compiler };
/// In a knob's table, in that order.
inline constexpr std::array knobKindKeys = {"values", "flags", "pragma", "compiler"};
using KnobKinds = std::map<std::string, KnobKind>;

/// A kernel file at one problem size, read and found sound. Its paths are absolute.
struct KernelFile {
    std::filesystem::path file;
    std::string name;
    /// Empty for a program.
    std::filesystem::path source;
    /// The C++ namespace of the entry and the reference, such as "nn::kernels".
    std::string scope;
    std::optional<std::int64_t> flop;
    /// Every position of [sizes], and the one that all else here is for. Both are empty without that table.
    std::vector<ProblemSize> sizes;
    ProblemSize size;
    Scalars scalars;
    /// As written. Empty for the settings' own, or where a knob chooses.
    std::string compiler;

    /// As written: they may hold {KNOB}, and paths from the file's folder.
    std::vector<std::string> flags;
    std::vector<std::filesystem::path> includePaths;
    std::vector<std::filesystem::path> libraryPaths;
    /// Names such as "m", or paths.
    std::vector<std::string> libraries;

    Space space;
    KnobKinds knobKinds;
    /// The knobs that each table of switches has made.
    std::map<std::string, Words> switches;
    /// By knob: the expression without which it keeps the baseline's value.
    NamedTexts conditions;

    /// Without a key or a reference module.
    KernelCall call;

    /// The files that the source includes from its own folder and the include paths, whatever the knobs are. For a
    /// program, its sources, scripts and templates.
    std::vector<std::filesystem::path> headers;
    /// Of the entry and the reference, by name: one for each argument, or none if the source does not show them.
    std::map<std::string, std::vector<Parameter>> parameters;
    /// Nothing for C and C++.
    std::optional<GpuKernelFile> gpu;
    /// Set if it has commands in place of a source. It then has no call.
    std::optional<Program> program;
    /// What is allowed but is probably not meant.
    std::vector<std::string> notices;

    /// The id of its task, with which those of its sizes start.
    std::string id() const;
    Task task() const;
    /// The source, if it has one, and then the headers.
    std::vector<std::filesystem::path> sourceFiles() const;
    /// As Tunable::widenedSpace().
    Space widenedSpace(const Config& added) const;
    Config baseline() const { return space.configAt(space.baseline); }
    /// Where the file names no reference, the entry with the baseline's config is one.
    std::string referenceFunction() const {
        return call.referenceFunction.empty() ? call.entry : call.referenceFunction;
    }
    /// Whether some result must come from the reference function or the baseline.
    bool needsReference() const;
};

// These run nothing. They throw InputError, which gives a mistake's line, its key and the nearest valid name.

/// One for each position of [sizes], or the only one. With `text`, as if the file held that.
std::vector<KernelFile> readKernelSizes(const std::filesystem::path& file, const std::optional<std::string>& text = {});

/// At its first size, or with any of its integer scalars set otherwise. The baseline may then break a constraint.
KernelFile readKernelFile(const std::filesystem::path& file, const ProblemSize& size = {});

/// At the task's size. A file without [sizes] serves a task of any name, since it may have been renamed.
KernelFile readKernelOfTask(const std::filesystem::path& file, const std::string& task);

} // namespace tw
