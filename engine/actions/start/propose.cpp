#include "engine/actions/start/propose.h"

#include "engine/base/error.h"
#include "engine/base/platform/work_folder.h"
#include "engine/base/qt/text_file.h"
#include "engine/toolchains/compiler_commands.h"
#include "engine/toolchains/compilers.h"
#include "engine/toolchains/files.h"
#include "engine/toolchains/tool_process.h"
#include "engine/trial/gpu.h"
#include "engine/trial/messages/wire.h"
#include "engine/workers/programs.h"

#include <QFile>

#include <algorithm>

namespace tw {
namespace {

constexpr int analysisSeconds = 120;

/// Where it looks for <headers>, in its order.
std::vector<std::string> headerFoldersOf(const Compiler& compiler, bool isCpp) {
    if (compiler.dialect == Compiler::Dialect::Msvc) {
        const auto include = std::ranges::find(compiler.environment, "INCLUDE", &NamedTexts::value_type::first);
        return include == compiler.environment.end() ? Words() : split(include->second, ';');
    }
    Words command = compiler.command;
    append(command, {"-E", "-v", "-x", isCpp ? "c++" : "c", "-"});
    Words folders;
    bool isListing = false;
    for (const std::string& line : split(runTool({command, compiler.environment, {}, analysisSeconds}).printed, '\n')) {
        if (isListing && line.starts_with(' ') && line.find("(framework") == std::string::npos) {
            folders.emplace_back(trimmed(line));
        }
        isListing = line.starts_with("#include <") || (isListing && line.starts_with(' '));
    }
    return folders;
}

Words parserFlagsFor(const Compiler& compiler, bool isCpp) {
    const bool isMsvc = compiler.dialect == Compiler::Dialect::Msvc;
    Words flags = hostArchitecture == Architecture::X86 ? Words{"-march=native"} : Words();
    if (!isMsvc && !compiler.triple.empty()) {
        flags.push_back("--target=" + compiler.triple);
    } else if (isMsvc) {
        flags.push_back(
            concat("--target=", hostArchitecture == Architecture::X86 ? "x86_64" : "aarch64", "-windows-msvc"));
    }
    const Words folders = compiler.command.empty() ? Words() : headerFoldersOf(compiler, isCpp);
    for (const std::string& folder : folders) {
        // Another clang's own headers have the guards of libclang's, and would hide those of the system.
        if (QFile(pathFromText(folder) / "__stddef_max_align_t.h").exists()) {
            continue;
        }
        // The C++ library comes before libclang's own headers, and those before the compiler's and the system's.
        append(flags, {folder.find("c++") == std::string::npos ? "-idirafter" : "-isystem", folder});
    }
    append(flags, folders.empty() ? Words() : Words{"-nostdlibinc"});
    return flags;
}

[[noreturn]] void refuseToOverwrite(const std::filesystem::path& file) {
    throw InputError("file_exists", concat("'", file,
                                           "' exists already, and is never overwritten; use it, or move it "
                                           "away to have another proposed."));
}

void writeNewFile(const std::filesystem::path& path, const std::string& text) {
    QFile file(path);
    const bool isOpen = file.open(QIODevice::WriteOnly | QIODevice::NewOnly);
    if (!isOpen && file.exists()) {
        refuseToOverwrite(path);
    }
    if (!isOpen || file.write(text.data(), std::ssize(text)) != std::ssize(text) || !file.flush()) {
        const std::string reason = file.errorString().toStdString();
        if (isOpen) {
            file.remove();
        }
        throw InputError("unwritable_file", concat("'", path, "' cannot be written (", reason,
                                                   "); copy the source to a folder of your own."));
    }
}

} // namespace

bool isKernelSource(const std::filesystem::path& file) {
    return file.extension() == ".c" || isCppSource(file) || gpuApiOf(file);
}

std::filesystem::path kernelFileBeside(const std::filesystem::path& source) {
    return std::filesystem::absolute(source).replace_extension(".toml");
}

Proposal proposeFor(const std::filesystem::path& source, const std::string& entry, const ToolSettings& tools) {
    if (!isKernelSource(source)) {
        throw InputError(
            "not_a_source",
            concat("'", source,
                   "' is no source; name a file of C (.c), C++ (.cpp, .cc or .cxx), OpenCL (.cl) or CUDA (.cu)."));
    }
    sourceText(source); // It words why the file cannot be read.
    Compiler compiler;
    std::string lack;
    try {
        compiler = gpuApiOf(source) ? Compiler() : findCompiler(tools, hostTarget());
    } catch (const WorkError& error) {
        lack = error.what();
    }
    const WorkFolder folder;
    const std::filesystem::path result = folder.path() / "answer";
    Words command = {pathText(findProgram("tunewright-analyser")), pathText(result),
                     pathText(std::filesystem::absolute(source)), entry,
                     compiler.dialect == Compiler::Dialect::Msvc ? "msvc" : "gnu"};
    append(command, parserFlagsFor(compiler, isCppSource(source)));
    if (const ToolResult ran = runTool({command, {}, {}, analysisSeconds}); !ran.failure.empty()) {
        const std::string_view printed = trimmed(ran.printed);
        // Without arguments it only prints a line, which it cannot do if a library is missing.
        const bool starts = runTool({{command.front()}, {}, {}, analysisSeconds}).printed.starts_with("This is");
        throw WorkError(starts ? "not_analysed" : "missing_tool",
                        concat("Reading ", source.filename(), " failed: tunewright-analyser ", ran.failure,
                               printed.empty() ? "" : concat(" (", printed.substr(0, printed.find('\n')), ")"), ". ",
                               starts ? "Write" : "It needs libclang; install that or Tunewright again, or write",
                               " the kernel file yourself."));
    }
    const auto answer = fromWire<AnalyserAnswer>(bytesOfFile(result).value_or(""));
    if (const auto* failure = std::get_if<AnalysisFailure>(&answer)) {
        if (failure->isOfInput) {
            throw InputError(failure->code, failure->message);
        }
        throw WorkError(failure->code, failure->message);
    }
    Proposal proposal = std::get<Proposal>(answer);
    append(proposal.notes, lack.empty() ? Words() : Words{lack});
    return proposal;
}

void writeAdapter(const std::filesystem::path& source, const Proposal& proposal) {
    const std::filesystem::path file = source.parent_path() / pathFromText(proposal.adapterName);
    if (!proposal.adapterName.empty() && !(QFile(file).exists() && sourceText(file) == proposal.adapterText)) {
        writeNewFile(file, proposal.adapterText);
    }
}

Proposal writeProposal(const std::filesystem::path& source, const std::string& entry, const ToolSettings& tools) {
    const std::filesystem::path file = kernelFileBeside(source);
    if (isKernelSource(source) && QFile(file).exists()) {
        refuseToOverwrite(file);
    }
    Proposal proposal = proposeFor(source, entry, tools);
    writeAdapter(source, proposal);
    writeNewFile(file, proposal.text);
    return proposal;
}

} // namespace tw
