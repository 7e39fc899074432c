#include "engine/workloads/proposal/unit.h"

#include "engine/base/error.h"
#include "engine/base/platform/host.h"
#include "engine/base/qt/text_file.h"
#include "engine/workloads/proposal/gpu_problem.h"

#include <QRegularExpression>

#include <algorithm>

namespace tw::proposal {
namespace {

constexpr auto preludeName = "tunewright_prelude.h";

/// What the wrapper of a trial defines.
constexpr auto usualPrelude = "#define TW_PRAGMA(...)\n#define TW_THREADS 1\n";

/// Enough for a signature and its loops where the standard headers cannot be found.
constexpr auto standInTypes = R"(
#define TW_TYPES typedef __SIZE_TYPE__ size_t; typedef __PTRDIFF_TYPE__ ptrdiff_t; \
    typedef __INT8_TYPE__ int8_t; typedef __INT16_TYPE__ int16_t; typedef __INT32_TYPE__ int32_t; \
    typedef __INT64_TYPE__ int64_t; typedef __UINT8_TYPE__ uint8_t; typedef __UINT16_TYPE__ uint16_t; \
    typedef __UINT32_TYPE__ uint32_t; typedef __UINT64_TYPE__ uint64_t;
TW_TYPES
#ifdef __cplusplus
namespace std { TW_TYPES }
#endif
)";

/// Such as stddef.h and immintrin.h, which must be those of libclang's own version.
std::string builtInHeaders() {
    const std::filesystem::path shipped = resourceFolder() / "clang" / "include";
    std::error_code absent;
    return std::filesystem::is_directory(shipped, absent) ? pathText(shipped) : TUNEWRIGHT_CLANG_HEADERS;
}

} // namespace

std::string taken(CXString text) {
    const char* letters = clang_getCString(text);
    std::string result = letters == nullptr ? "" : letters;
    clang_disposeString(text);
    return result;
}

std::string spellingOf(CXCursor cursor) {
    return taken(clang_getCursorSpelling(cursor));
}

std::vector<CXCursor> childrenOf(CXCursor cursor) {
    std::vector<CXCursor> children;
    clang_visitChildren(
        cursor,
        [](CXCursor child, CXCursor, CXClientData list) {
            static_cast<std::vector<CXCursor>*>(list)->push_back(child);
            return CXChildVisit_Continue;
        },
        &children);
    return children;
}

CXType plainType(CXType type) {
    return clang_getCanonicalType(type);
}

std::int64_t bytesOfType(CXType type) {
    // libclang can crash on the size of a name that stands for overloads, a method or a built-in function.
    const CXTypeKind kind = plainType(type).kind;
    return kind == CXType_Overload || kind == CXType_Unexposed ? 0 : std::max(0LL, clang_Type_getSizeOf(type));
}

CXType typeOf(CXCursor cursor) {
    return plainType(clang_getCursorType(cursor));
}

bool isUsers(CXCursor cursor) {
    return clang_Cursor_isNull(cursor) == 0 && clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)) == 0;
}

std::optional<double> constantOf(CXCursor expression) {
    const std::unique_ptr<void, decltype(&clang_EvalResult_dispose)> result(clang_Cursor_Evaluate(expression),
                                                                            clang_EvalResult_dispose);
    const CXEvalResultKind kind = result ? clang_EvalResult_getKind(result.get()) : CXEval_UnExposed;
    if (kind == CXEval_Int) {
        return clang_EvalResult_isUnsignedInt(result.get()) != 0
                   ? static_cast<double>(clang_EvalResult_getAsUnsigned(result.get()))
                   : static_cast<double>(clang_EvalResult_getAsLongLong(result.get()));
    }
    return kind == CXEval_Float ? std::optional(clang_EvalResult_getAsDouble(result.get())) : std::nullopt;
}

bool isNamed(const std::string& name, const char* pattern) {
    static const QRegularExpression hump("(?<=[a-z])(?=[A-Z])");
    return QString::fromStdString(name).replace(hump, "_").toLower().contains(QRegularExpression(pattern));
}

Unit::Unit(const ProposalRequest& request, const NamedTexts& macros)
    : isCpp_(request.source.extension() != ".c" && gpuApiOf(request.source) != GpuApi::OpenCl) {
    if (const std::optional<GpuApi> api = gpuApiOf(request.source)) {
        parse(request, macros, "#define TW_PRAGMA(text)\n" + gpuPrelude(*api));
        return;
    }
    parse(request, macros, usualPrelude);
    if (std::ranges::any_of(errors(), [](const SourceError& one) { return one.message.ends_with("file not found"); })) {
        parse(request, macros, concat(usualPrelude, standInTypes));
    }
}

void Unit::parse(const ProposalRequest& request, const NamedTexts& macros, const std::string& prelude) {
    const std::string file = pathText(request.source);
    const std::string preludeFile = pathText(request.source.parent_path() / preludeName);
    std::vector<std::string> flags = {"-x",       isCpp_ ? "c++" : "c", isCpp_ ? "-std=gnu++20" : "-std=gnu17",
                                      "-w",       "-ferror-limit=0",    "-fno-delayed-template-parsing",
                                      "-include", preludeFile};
    if (gpuApiOf(request.source) == GpuApi::OpenCl) {
        flags[1] = "cl";
        flags[2] = "-cl-std=CL1.2";
    }
    flags.insert(flags.end(), request.parserFlags.begin(), request.parserFlags.end());
    flags.insert(flags.end(), {"-nobuiltininc", "-isystem", builtInHeaders()});
    for (const auto& [name, value] : macros) {
        flags.push_back(concat("-D", name, "=", value));
    }
    const std::vector<const char*> words = transformed(flags, [](const std::string& flag) { return flag.c_str(); });
    const std::string text = request.text.empty() ? sourceText(request.source) : request.text;
    std::vector<CXUnsavedFile> texts = {
        CXUnsavedFile{file.c_str(), text.data(), static_cast<unsigned long>(text.size())},
        CXUnsavedFile{preludeFile.c_str(), prelude.data(), static_cast<unsigned long>(prelude.size())}};
    CXTranslationUnit parsed = nullptr;
    clang_parseTranslationUnit2(index_.get(), file.c_str(), words.data(), static_cast<int>(words.size()), texts.data(),
                                static_cast<unsigned>(texts.size()), CXTranslationUnit_KeepGoing, &parsed);
    unit_.reset(parsed);
    if (!unit_) {
        throw WorkError("not_analysed", concat("libclang could not read '", request.source,
                                               "'; check that it compiles, or write its kernel file yourself."));
    }
}

std::vector<SourceError> Unit::errors() const {
    std::vector<SourceError> errors;
    for (unsigned index = 0; index < clang_getNumDiagnostics(unit_.get()); ++index) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit_.get(), index);
        const CXSourceLocation location = clang_getDiagnosticLocation(diagnostic);
        const std::string message = taken(clang_getDiagnosticSpelling(diagnostic));
        CXFile file = nullptr;
        unsigned line = 0;
        clang_getExpansionLocation(location, &file, &line, nullptr, nullptr);
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error &&
            (clang_Location_isInSystemHeader(location) == 0 || message.ends_with("file not found"))) {
            errors.push_back({concat(pathFromText(taken(clang_getFileName(file))).filename(), ":", line), message});
        }
        clang_disposeDiagnostic(diagnostic);
    }
    return errors;
}

std::vector<TokenLine> Unit::lines() const {
    std::vector<CXFile> files;
    clang_getInclusions(
        unit_.get(),
        [](CXFile file, CXSourceLocation*, unsigned, CXClientData list) {
            static_cast<std::vector<CXFile>*>(list)->push_back(file);
        },
        &files);
    std::vector<TokenLine> lines;
    for (CXFile file : files) {
        std::size_t size = 0;
        clang_getFileContents(unit_.get(), file, &size);
        const CXSourceLocation start = clang_getLocationForOffset(unit_.get(), file, 0);
        const CXSourceLocation end = clang_getLocationForOffset(unit_.get(), file, static_cast<unsigned>(size));
        // A header may declare itself the system's further down.
        if (clang_Location_isInSystemHeader(end) != 0 || taken(clang_getFileName(file)).ends_with(preludeName)) {
            continue;
        }
        CXToken* tokens = nullptr;
        unsigned count = 0;
        clang_tokenize(unit_.get(), clang_getRange(start, end), &tokens, &count);
        for (unsigned index = 0, previous = 0; index < count; ++index) {
            unsigned line = 0;
            clang_getFileLocation(clang_getTokenLocation(unit_.get(), tokens[index]), nullptr, &line, nullptr, nullptr);
            if (clang_getTokenKind(tokens[index]) != CXToken_Comment) {
                (std::exchange(previous, line) == line ? lines.back() : lines.emplace_back())
                    .push_back(taken(clang_getTokenSpelling(unit_.get(), tokens[index])));
            }
        }
        clang_disposeTokens(unit_.get(), tokens, count);
    }
    return lines;
}

} // namespace tw::proposal
