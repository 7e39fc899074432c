#include "ui/session/trust.h"

#include <QCryptographicHash>
#include <QSettings>

namespace tw::ui {
namespace {

constexpr auto trustedKey = "trust/commands";

QString digestOfCommands(const std::string& commands) {
    return QCryptographicHash::hash(QByteArray::fromStdString(commands), QCryptographicHash::Sha256).toHex();
}

} // namespace

bool areTrusted(const std::string& commands) {
    return commands.empty() || QSettings().value(trustedKey).toStringList().contains(digestOfCommands(commands));
}

void trustCommands(const std::string& commands) {
    constexpr qsizetype mostRemembered = 500;
    if (!areTrusted(commands)) {
        const QStringList earlier = QSettings().value(trustedKey).toStringList();
        QSettings().setValue(trustedKey, QStringList{digestOfCommands(commands)} + earlier.mid(0, mostRemembered - 1));
    }
}

} // namespace tw::ui
