// A GPU's compiler may be on another machine, and many cannot take a folder with a space in its name.
#include "engine/base/error.h"
#include "engine/base/qt/text_file.h"
#include "engine/trial/messages/bounded_log.h"
#include "engine/workloads/source/kernel_file.h"
#include "engine/workloads/source/wrapper.h"

#include <QRegularExpression>

namespace tw {
namespace {

class Inliner {
public:
    explicit Inliner(std::vector<std::filesystem::path> folders) : folders_(std::move(folders)) {}

    std::string text;

    void add(const std::filesystem::path& file) {
        // Comments and texts are matched too, so that nothing inside one is taken for a directive.
        static const QRegularExpression piece(
            R"re(^[ \t]*#[ \t]*(?<directive>include|else|elif|endif|pragma[ \t]+once)\b[ \t]*(?:["<](?<name>[^">\n]+)[">])?)re"
            R"re((?:/\*[\s\S]*?\*/|//[^\n]*|\\\n|[^\n])*+\n|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)'|//[^\n]*|/\*[\s\S]*?\*/)re",
            QRegularExpression::MultilineOption);
        static const QRegularExpression once(R"(^[ \t]*#[ \t]*pragma[ \t]+once)", QRegularExpression::MultilineOption);
        const QString source = QString::fromLatin1(QByteArray::fromStdString(sourceText(file))) + '\n';
        const bool isGuarded = source.contains(once);
        if (isGuarded) {
            const auto number = guarded_.try_emplace(file, guarded_.size()).first->second;
            text += concat("#ifndef TW_ONCE_", number, "\n#define TW_ONCE_", number, "\n");
        }
        open_.push_back(file);
        qsizetype line = 1;
        qsizetype done = 0;
        markLine(file, line);
        for (const QRegularExpressionMatch& match : piece.globalMatch(source)) {
            if (!match.hasCaptured("directive")) {
                continue;
            }
            const std::filesystem::path header = match.captured("directive") == "include"
                                                     ? found(match.captured("name").toLatin1().toStdString(), file)
                                                     : "";
            const bool isReplaced = !header.empty() || match.captured("directive").startsWith("pragma");
            text += source.sliced(done, (isReplaced ? match.capturedStart() : match.capturedEnd()) - done)
                        .toLatin1()
                        .toStdString();
            line += QStringView(source).sliced(done, match.capturedEnd() - done).count('\n');
            done = match.capturedEnd();
            if (!header.empty() && std::ranges::count(open_, header) == 0) {
                add(header);
            }
            // Also after a branch, since the marks in one that is left out are not seen.
            markLine(file, line);
        }
        open_.pop_back();
        text += concat(source.sliced(done).toLatin1().toStdString(), "\n", isGuarded ? "#endif\n" : "");
        if (text.size() > std::size_t{32} << 20) {
            throw InputError("bad_kernel_file", concat("With its headers, ", open_.empty() ? file : open_.front(),
                                                       " has over 32 MB; include fewer."));
        }
    }

private:
    void markLine(const std::filesystem::path& file, qsizetype line) {
        text += concat("#line ", line, " \"", portableText(file), "\"\n");
    }

    std::filesystem::path found(const std::string& name, const std::filesystem::path& from) const {
        std::vector<std::filesystem::path> folders = folders_;
        folders.insert(folders.begin(), from.parent_path());
        for (const std::filesystem::path& folder : folders) {
            if (std::error_code absent;
                std::filesystem::is_regular_file(folder / pathFromText(validText(name)), absent)) {
                return std::filesystem::canonical(folder / pathFromText(validText(name)), absent);
            }
        }
        return {};
    }

    std::vector<std::filesystem::path> folders_;
    std::vector<std::filesystem::path> open_;
    std::map<std::filesystem::path, std::size_t> guarded_;
};

} // namespace

std::string wholeSourceOf(const KernelFile& kernel, const Config& config) {
    std::vector<std::string> flags = flagsOf(kernel.flags, config, kernel.knobKinds);
    std::vector<std::filesystem::path> folders = anchorPaths(flags, kernel.file.parent_path());
    folders.insert(folders.begin(), kernel.includePaths.begin(), kernel.includePaths.end());
    Inliner inliner(std::move(folders));
    inliner.text = "#define TW_PRAGMA_TEXT(text) _Pragma(#text)\n#define TW_PRAGMA(text) TW_PRAGMA_TEXT(text)\n";
    for (const auto& [name, value] : macrosOf(config, kernel.knobKinds)) {
        inliner.text += concat("#define ", name, " ", value, "\n");
    }
    inliner.add(kernel.source);
    return std::move(inliner.text);
}

} // namespace tw
