#include "engine/toml/dotted_keys.h"

#include <QRegularExpression>
#include <QString>

namespace tw {

bool hasOverlongKey(const std::string& toml) {
    static const QRegularExpression textOrComment(
        R"re("""(?:[^"\\]++|\\[\s\S]|"(?!""))*+"{0,5}|'''(?:[^']++|'(?!''))*+'{0,5}|)re"
        R"re("(?:[^"\\\n]++|\\.)*+"?|'[^'\n]*+'?|#.*)re");
    static const QRegularExpression longKey(R"((?:\.[^.=,\n]*+){8})");
    return QString::fromStdString(toml).replace(textOrComment, "x").contains(longKey);
}

} // namespace tw
