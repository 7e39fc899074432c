#pragma once

#include "engine/trial/build_function.h"
#include "engine/trial/kernel_call.h"
#include "engine/trial/kernel_object.h"
#include "engine/trial/messages/model_messages.h"
#include "engine/trial/messages/program_messages.h"
#include "engine/trial/space.h"
#include "engine/trial/target_sets.h"
#include "engine/trial/trial.h"

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace tw {

/// A config of an OpenCL or CUDA kernel, which a runner builds.
struct GpuBuild {
    GpuProgram program;
    /// The user's file.
    std::filesystem::path source;
    /// As in BuildOnGpu.
    std::vector<Argument> arguments;
    /// As in SourceBuild.
    std::string surroundings;
    /// Why the config has no launch; empty if it has.
    std::string mistake;
};

/// Compiles one config and links it as a module that exports the object's functions.
struct BuildModule {
    std::string spec;
    Config config;
    Target target;
    int threads = 1;
    /// Empty to compile without linking.
    std::filesystem::path module;
    BuildFunction function;
    /// Set for the user's own kernel, whose reply holds the whole module as its object.
    std::optional<SourceBuild> kernel;
    std::optional<GpuBuild> gpu;
    std::optional<ProgramCommands> program;

    bool isOfOperator() const { return !kernel && !gpu && !program; }
};

struct LibraryKernel {
    /// The library exports PREFIX_supported, PREFIX_packed_bytes, PREFIX_scratch_bytes, PREFIX_pack and PREFIX_run.
    std::string prefix;
    /// One for each of the library's instruction sets.
    std::vector<KernelObject> objects;
};

/// Links finished kernels, unchanged, under the names that the user chose.
struct BuildLibrary {
    TargetSets sets;
    std::vector<LibraryKernel> kernels;
    /// Its file name becomes the library's own name.
    std::filesystem::path sharedLibrary;
    std::filesystem::path staticLibrary;
    /// For Windows targets only.
    std::filesystem::path importLibrary;
    /// With several sets, it also exports NAME_instruction_set.
    std::string name;
    /// The library, if a kernel calls BLAS.
    std::string blas;
};

/// One model for several instruction sets, in the order of TargetSets, as one library with one weights file. The name
/// and the files are those of the first.
struct BuildModelSets {
    std::vector<BuildModel> sets;
};

/// What a Windows program is linked with in order to call a DLL that is finished.
struct BuildImportLibrary {
    Target target;
    std::vector<std::string> exports;
    /// Only its name counts.
    std::filesystem::path sharedLibrary;
    std::filesystem::path importLibrary;
};

/// Compiles an own kernel for a static library, which is the reply's object. It fails with "code_differs" unless the
/// sources and the compiler still give the very module that was timed.
struct BuildStaticKernel {
    BuildFunction function;
    SourceBuild module;
    std::string timedModule;
    /// Each of its sources becomes a member.
    SourceBuild members;
};

/// Loops are pseudocode, and only a built-in operator has them.
enum class Listing { Loops, Ir, Assembly };

/// Asks for a config's code as text.
struct ListCode {
    BuildModule build;
    Listing listing = Listing::Ir;
};

/// New kinds go at the end: the position is sent.
using BuildRequest = std::variant<BuildModule, BuildLibrary, ListCode, BuildModel, BuildImportLibrary,
                                  BuildStaticKernel, BuildModelSets>;

struct BuildReply {
    Outcome outcome;
    std::filesystem::path module;
    KernelObject object;
    /// The answer to ListCode, or a GPU kernel's PTX.
    std::string listing;
    /// The answer to BuildModel.
    BuiltModel model;
    /// That of the Error behind a failure, for a request that is no trial.
    std::string errorCode;
};

std::string encode(const BuildRequest& request);
std::string encode(const BuildReply& reply);

/// These throw WorkError for bytes that are not such a message.
BuildRequest decodeBuildRequest(std::string_view bytes);
BuildReply decodeBuildReply(std::string_view bytes);

} // namespace tw
