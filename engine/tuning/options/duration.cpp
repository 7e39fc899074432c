#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/tuning/options/options.h"

#include <QRegularExpression>
#include <QString>

namespace tw {

double parseDuration(std::string_view text) {
    static const QRegularExpression part(R"(\G\s*((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*([a-z]*)\s*)");
    static const std::map<QString, double> secondsIn = {{"us", 1e-6}, {"ms", 1e-3}, {"s", 1},    {"sec", 1},
                                                        {"m", 60},    {"min", 60},  {"h", 3600}, {"d", 86400}};
    const QString given = QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size())).toLower();
    double seconds = 0;
    qsizetype position = 0;
    do {
        const QRegularExpressionMatch match = part.match(given, position);
        const bool bare = match.capturedLength() == given.size() && match.captured(2).isEmpty();
        const auto unit = secondsIn.find(bare ? "s" : match.captured(2));
        bool fits = false;
        const double count = match.captured(1).toDouble(&fits);
        if (!fits || unit == secondsIn.end()) {
            throw InputError("bad_option",
                             concat("'", text, "' is not a duration; write one such as 500ms, 90s, 5m or 1h30m."));
        }
        seconds += count * unit->second;
        position = match.capturedEnd();
    } while (position < given.size());
    return seconds;
}

} // namespace tw
