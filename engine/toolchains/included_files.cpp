#include "engine/toolchains/included_files.h"

#include "engine/base/text.h"
#include "engine/toolchains/files.h"

#include <QRegularExpression>

#include <set>
#include <string>

namespace tw {

namespace fs = std::filesystem;

std::vector<fs::path> prerequisitesIn(std::string_view rule, const fs::path& folder) {
    // A backslash escapes only a space or a #, since Windows has it between folders.
    static const QRegularExpression word(R"((?:\\[ #]|\\(?!\r?\n)|[^\s\\])+)");
    static const QRegularExpression escape(R"(\\([ #])|\$(\$))");
    std::vector<fs::path> files;
    for (const QRegularExpressionMatch& match : word.globalMatch(QString::fromUtf8(QByteArrayView(rule)))) {
        if (QString name = match.captured(); !name.endsWith(':')) {
            files.push_back((folder / pathFromText(name.replace(escape, "\\1\\2").toStdString())).lexically_normal());
        }
    }
    return files;
}

std::vector<fs::path> scanIncludes(const std::vector<fs::path>& sources, const std::vector<fs::path>& includePaths) {
    static const QRegularExpression include(R"(^\x{feff}?[ \t]*#[ \t]*include[ \t]*(["<])([^">\n]+))",
                                            QRegularExpression::MultilineOption);
    std::set<fs::path> seen; // with links resolved, which ends every cycle
    std::vector<fs::path> files = sources;
    for (std::size_t next = 0; next < files.size(); ++next) {
        const QString text = QString::fromStdString(bytesOfFile(files[next]).value_or(""));
        for (const QRegularExpressionMatch& match : include.globalMatch(text)) {
            std::vector<fs::path> folders = includePaths;
            if (match.captured(1) == "\"") {
                folders.insert(folders.begin(), files[next].parent_path());
            }
            for (const fs::path& folder : folders) {
                const fs::path header = (folder / pathFromText(match.captured(2).toStdString())).lexically_normal();
                if (std::error_code absent; fs::is_regular_file(header, absent)) {
                    if (seen.insert(fs::canonical(header, absent)).second) {
                        files.push_back(header);
                    }
                    break;
                }
            }
        }
    }
    return {files.begin() + std::ssize(sources), files.end()};
}

} // namespace tw
