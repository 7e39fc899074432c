// LLVM's C API reads no line tables, so this file uses its C++.
#include "engine/compiler/llvm/examiner.h"

#include "engine/base/text.h"
#include "engine/toolchains/files.h"
#include "engine/toolchains/tool_process.h"
#include "engine/trial/fault_facts.h"
#include "engine/trial/messages/bounded_log.h"
#include "engine/trial/messages/wire.h"

#include <llvm/DebugInfo/Symbolize/SymbolizableModule.h>
#include <llvm/DebugInfo/Symbolize/Symbolize.h>
#include <llvm/Object/COFF.h>

namespace tw {
namespace {

/// LLVM's own errorToBool does not link where LLVM was built without RTTI.
template <typename Value>
bool holdsValue(llvm::Expected<Value>& result) {
    const bool holds = static_cast<bool>(result);
    LLVMConsumeError(llvm::wrap(result.takeError()));
    return holds;
}

/// Of the bytes that a process would find at those offsets.
std::string digestOfCode(std::string_view bytes, const std::vector<std::uint64_t>& offsets) {
    auto file = llvm::object::ObjectFile::createObjectFile({bytes, "module"});
    if (!holdsValue(file)) {
        return {};
    }
    const auto* dll = llvm::dyn_cast<llvm::object::COFFObjectFile>(file->get());
    std::string code;
    for (const std::uint64_t offset : offsets) {
        for (const llvm::object::SectionRef& section : (*file)->sections()) {
            const std::uint64_t within = offset + (dll != nullptr ? dll->getImageBase() : 0) - section.getAddress();
            auto contents = section.getContents();
            if (holdsValue(contents) && section.isText() && within < contents->size()) {
                const std::uint64_t at = static_cast<std::uint64_t>(contents->data() - bytes.data()) + within;
                // What follows a section in a DLL's file is not what follows it in memory.
                std::string piece(bytes.substr(at, dll != nullptr ? contents->size() - within : bytes.size())
                                      .substr(0, codeBytesAt(offset)));
                piece.resize(codeBytesAt(offset));
                code += piece;
            }
        }
    }
    return shortHash(code);
}

LocatedCode answerTo(const LocateCode& request) {
    llvm::symbolize::LLVMSymbolizer::Options options;
    options.RelativeAddresses = request.areOffsets;
    options.UseSymbolTable = true;
    llvm::symbolize::LLVMSymbolizer symbolizer(options);
    const auto known = [](const std::string& text) {
        return text == llvm::DILineInfo::BadString ? "" : validText(text);
    };
    LocatedCode located{{}, digestOfCode(bytesOfFile(request.file).value_or(""), request.addresses)};
    for (const std::uint64_t address : request.addresses) {
        std::vector<StackFrame>& frames = located.frames.emplace_back();
        auto found = symbolizer.symbolizeInlinedCode(pathText(request.file), {address});
        const std::uint32_t count = holdsValue(found) ? found->getNumberOfFrames() : 0;
        frames.reserve(count);
        for (std::uint32_t index = 0; index < count; ++index) {
            const llvm::DILineInfo& place = found->getFrame(index);
            frames.push_back({known(place.FunctionName), known(place.FileName), static_cast<int>(place.Line),
                              static_cast<int>(place.Column), index + 1 < count});
        }
    }
    return located;
}

ProgramEnd answerTo(const RunProgram& request) {
    ToolResult result = runTool({request.command, request.environment, request.folder, std::nullopt});
    return {std::move(result.failure), std::move(result.printed)};
}

} // namespace

std::string examine(std::string_view request) {
    return std::visit([](const auto& kind) { return toWire(answerTo(kind)); }, fromWire<ExaminerRequest>(request));
}

} // namespace tw
