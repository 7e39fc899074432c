#include "engine/actions/export/library_export.h"

#include "engine/base/error.h"
#include "engine/base/text.h"

#include <QRegularExpression>

namespace tw {
namespace {

constexpr int longestName = 64;

/// Windows keeps some names for devices, and NAME.h must not hide a header that the user's program includes.
bool isTaken(const QString& name) {
    static const QRegularExpression taken(
        "\\A(con|prn|aux|nul|com[0-9]|lpt[0-9]|tw_pool|tw_thread_pool|assert|complex|ctype|errno|features|fenv|float|"
        "inttypes|limits|locale|malloc|math|memory|pthread|sched|signal|std(arg|bool|def|int|io|lib)|strings?|threads|"
        "time|unistd|wchar|windows)\\z",
        QRegularExpression::CaseInsensitiveOption);
    return taken.match(name).hasMatch();
}

} // namespace

std::string libraryNameFrom(const std::string& text) {
    static const QRegularExpression accents("\\p{Mn}"), others("[^A-Za-z0-9_]+"), edges("\\A_+|_+\\z");
    QString name = QString::fromStdString(text).normalized(QString::NormalizationForm_KD);
    name.remove(accents).replace(others, "_").remove(edges);
    if (name.isEmpty()) {
        return LibraryRequest().name;
    }
    if (name.front().isDigit() || isTaken(name)) {
        name.prepend("tuned_");
    }
    return name.left(longestName).toStdString();
}

void validateLibraryName(const std::string& name) {
    static const QRegularExpression identifier("\\A[A-Za-z][A-Za-z0-9_]*\\z");
    const QString text = QString::fromStdString(name);
    const auto refuse = [&name](const std::string& reason) {
        throw InputError(
            "bad_name", concat("'", name, "' cannot name a library: ", reason, ". Try '", libraryNameFrom(name), "'."));
    };
    if (!identifier.match(text).hasMatch() || name.size() > longestName) {
        refuse(concat("a name is a letter followed by letters, digits and underscores, ", longestName, " at most"));
    }
    if (isTaken(text)) {
        refuse("a system file or header has that name");
    }
}

} // namespace tw
