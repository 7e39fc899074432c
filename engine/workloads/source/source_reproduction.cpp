#include "engine/base/error.h"
#include "engine/toolchains/compiler_commands.h"
#include "engine/toolchains/files.h"
#include "engine/trial/facts.h"
#include "engine/trial/messages/bounded_log.h"
#include "engine/workloads/source/source_workload.h"
#include "engine/workloads/source/wrapper.h"

namespace tw {
namespace {

namespace fs = std::filesystem;

/// The user's files keep their places relative to each other, under source/.
class SourceTree {
public:
    explicit SourceTree(const KernelFile& kernel)
        : root_(kernel.source.lexically_normal().parent_path()), files_(kernel.headers) {
        files_.push_back(kernel.source);
        for (const fs::path& file : files_) {
            while (!holds(file) && root_.has_relative_path()) {
                root_ = root_.parent_path();
            }
        }
        std::erase_if(files_, [this](const fs::path& file) { return !holds(file); }); // on another drive
    }

    /// The source is the last.
    const std::vector<fs::path>& files() const { return files_; }

    /// What lies outside the tree stays where it is.
    std::string placeOf(const fs::path& path) const {
        return portableText(
            holds(path) ? ("source" / path.lexically_normal().lexically_relative(root_)).lexically_normal() : path);
    }

private:
    bool holds(const fs::path& path) const {
        const fs::path relative = path.lexically_normal().lexically_relative(root_);
        return !relative.empty() && *relative.begin() != "..";
    }

    fs::path root_;
    std::vector<fs::path> files_;
};

std::string bytesOfSource(const fs::path& file) {
    if (std::optional<std::string> bytes = bytesOfFile(file)) {
        return std::move(*bytes);
    }
    throw InputError("missing_source", concat(file, " cannot be read; put it back where it was."));
}

ReproducedProgram addProgram(FolderContents& contents, const std::string& name, SourceBuild build,
                             const SourceTree& tree, const Compiler& compiler) {
    build = withIncludeFlagsAsPaths(std::move(build));
    ReproducedProgram program{concat(name, build.sources.front().extension()), flagArguments(compiler, build)};
    std::string& text = contents[program.file];
    for (const auto& [macro, value] : build.macros) {
        text += concat("#define ", macro, " ", value, "\n");
    }
    text += concat("#define TW_SOURCE \"", tree.placeOf(tree.files().back()), "\"\n\n",
                   bytesOfSource(build.sources.front()));
    program.includePaths =
        transformed(build.includePaths, [&](const fs::path& folder) { return tree.placeOf(folder); });
    program.linked = libraryArguments(compiler, build);
    return program;
}

} // namespace

Reproduction sourceReproduction(const KernelFile& kernel, const ReproductionRequest& request) {
    const KernelCall& call = kernel.call;
    const BuildModule& build = request.build;
    const Outcome& outcome = request.trial.outcome;
    const Compiler& compiler = build.function.compiler;
    Reproduction made{{}, call.rtol, call.atol, call.memoryLimitBytes, compiler.command};
    const int draw = factOf(outcome, drawFact).empty() ? 0 : 1;
    for (Argument argument : call.arguments) {
        if (draw > 0 && argument.expected) {
            argument.expected.reset(); // It is for the first draw.
        }
        made.arguments.push_back(
            {argument,
             argument.role == Role::Output || argument.role == Role::Scratch ? "" : initialBytes(argument, draw),
             argument.expected ? fileBytes(argument, *argument.expected) : ""});
    }

    const SourceTree tree(kernel);
    for (const fs::path& file : tree.files()) {
        made.code[tree.placeOf(file)] = bytesOfSource(file);
    }
    const auto programOf = [&](const std::string& name, const std::string& function, const Config& config) {
        return addProgram(made.code, name,
                          sourceBuildFor(kernel, function, config, build.target, build.threads, build.module), tree,
                          compiler);
    };
    made.candidate = programOf("candidate", call.entry, build.config);
    if (kernel.needsReference()) {
        made.reference = programOf("reference", kernel.referenceFunction(), kernel.baseline());
    }
    made.guide = concat("The kernel is in `source/`, and `", made.candidate.file, "` gives it the config's macros.");
    std::string& main = made.code[tree.placeOf(kernel.source)];
    if (const std::string then = factOf(outcome, fact::sourceText); !then.empty() && then != validText(main)) {
        main = then;
        made.guide += "\nIts file has been edited since. This is the text that failed, with today's headers.";
    }
    return made;
}

} // namespace tw
