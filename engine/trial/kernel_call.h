#pragma once

#include "engine/trial/element.h"
#include "engine/trial/gpu.h"

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// How the user's own kernel is called and checked, as plain data for the runner.
namespace tw {

enum class Role { Scalar, Input, Output, Inout, Scratch };

struct Argument {
    std::string name;
    ElementType type = ElementType::F32;
    Role role = Role::Input;
    /// In elements.
    std::int64_t size = 1;
    /// The bytes of one element each: the two ends of the range of random values. Or both hold all of its values.
    std::string low;
    std::string high;
    /// .npy files: the values, in place of random ones; and the right result, in place of the reference's.
    std::optional<std::filesystem::path> file;
    std::optional<std::filesystem::path> expected;
    /// For GPUs: its floats have 16 bits there; it fills the __constant__ array of its name; it is a parameter.
    bool isHalf = false;
    bool isConstant = false;
    bool isPassed = true;

    bool isChecked() const { return role == Role::Output || role == Role::Inout; }
    bool needsReference() const { return isChecked() && !expected; }
    /// Whether its starting values are drawn at random.
    bool isSeeded() const { return low != high; }
    std::size_t bytes() const { return static_cast<std::size_t>(size) * bytesOf(type); }
    std::size_t deviceBytes() const { return isHalf ? bytes() / 2 : bytes(); }
};

/// What every module of an own kernel exports: `void tw_call(void* const* arguments)`, given each argument's address.
inline constexpr std::string_view callSymbol = "tw_call";
/// Added to the symbol of a C++ kernel that is declared extern "C", whose own name the wrapper needs for the export.
inline constexpr std::string_view renamedSuffix = "_tuned";

struct KernelCall {
    /// Equal keys mean equal inputs and equal right results.
    std::string key;
    std::string entry;
    std::vector<Argument> arguments;
    /// The module whose results are right, where files do not give them. Nothing if it could not be built.
    std::optional<std::filesystem::path> referenceModule;
    /// Empty if that module is the baseline.
    std::string referenceFunction;
    /// A float may be off by atol + rtol * |expected|. Without atol, by rtol * max(|expected|, size of its terms).
    double rtol = 1e-4;
    std::optional<double> atol;
    /// What the kernel may allocate. Zero leaves it to the device.
    std::int64_t memoryLimitBytes = 0;
    /// Where the DLLs lie that its modules import; the last is looked in first. Texts, since a path would be sent.
    std::vector<std::string> libraryFolders;
    /// Set for OpenCL and CUDA, whose modules are GpuPrograms. The bench says which one it is.
    std::optional<Gpu> gpu;
    /// Whether such a kernel's reference is a module of C all the same.
    bool isReferenceOnHost = false;
};

/// What one call moves if each buffer crosses the memory bus once, and an inout buffer twice.
double crossingBytes(const KernelCall& call);

/// In Outcome::facts: the trial failed for want of right results to compare with, as every other will.
inline constexpr std::string_view noReferenceFact = "no_reference";

/// The draw of the seeded inputs that the trial failed with, if not the first.
inline constexpr std::string_view drawFact = "draw";
/// Quoted for a shell: the command that compiles the user's file like the trial, once the path of a header with the
/// knobs' macros is added. For the user's own build function, the command that it ran.
inline constexpr std::string_view compileFact = "compile_command";

/// What an input, an inout buffer or a scalar holds before each call. Throws InputError for a bad file.
std::string initialBytes(const Argument& argument, int draw = 0);

/// The values of a .npy file as the argument's type. Throws InputError unless they are as many, and fit that type.
std::string fileBytes(const Argument& argument, const std::filesystem::path& file);

} // namespace tw
