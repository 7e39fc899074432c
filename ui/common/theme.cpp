#include "ui/common/theme.h"

#include <QApplication>
#include <QFile>
#include <QPalette>
#include <QStyleHints>

// Outside any namespace, as Qt requires for the resources of a static library.
static void loadResources() {
    Q_INIT_RESOURCE(window);
}

namespace tw::ui {
namespace {

const Colors light{.window = 0xf3f4f7,
                   .surface = 0xffffff,
                   .line = 0xd9dde4,
                   .text = 0x1b2230,
                   .muted = 0x5f6979,
                   .accent = 0x1f63d6,
                   .onAccent = 0xffffff,
                   .accentWash = 0xe2ecfd,
                   .failure = 0xb45309,
                   .failureWash = 0xfdf0dd,
                   .orange = 0xd97706,
                   .teal = 0x0e9aa7,
                   .violet = 0xb3509b};

const Colors dark{.window = 0x181b21,
                  .surface = 0x21252d,
                  .line = 0x383e4a,
                  .text = 0xe6e9ef,
                  .muted = 0x9ba4b4,
                  .accent = 0x6ba5ff,
                  .onAccent = 0x0d1626,
                  .accentWash = 0x283853,
                  .failure = 0xf5a742,
                  .failureWash = 0x3d2f1b,
                  .orange = 0xf5a742,
                  .teal = 0x5fe0d0,
                  .violet = 0xe79ad2};

const Colors* current = &light;

bool systemIsDark() {
#if QT_VERSION >= QT_VERSION_CHECK(6, 5, 0)
    return QGuiApplication::styleHints()->colorScheme() == Qt::ColorScheme::Dark;
#else
    // Asked once, before our own palette hides the system's.
    static const bool isDark = QGuiApplication::palette().color(QPalette::Window).lightness() < 128;
    return isDark;
#endif
}

QPalette paletteOf(const Colors& colors) {
    QPalette palette(colors.surface, colors.window);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText,
                            QPalette::HighlightedText}) {
        palette.setColor(role, colors.text);
        palette.setColor(QPalette::Disabled, role, colors.muted);
    }
    palette.setColor(QPalette::Base, colors.surface);
    palette.setColor(QPalette::Disabled, QPalette::Base, colors.window);
    palette.setColor(QPalette::AlternateBase, colors.window);
    palette.setColor(QPalette::ToolTipBase, colors.surface);
    palette.setColor(QPalette::PlaceholderText, colors.muted);
    palette.setColor(QPalette::Highlight, colors.accentWash);
    palette.setColor(QPalette::Link, colors.accent);
    return palette;
}

QString styleSheetOf(const Colors& colors) {
    QFile file(":/window/style.qss");
    QString sheet = file.open(QFile::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
    const std::initializer_list<std::pair<const char*, QColor>> names = {{"window", colors.window},
                                                                         {"surface", colors.surface},
                                                                         {"line", colors.line},
                                                                         {"text", colors.text},
                                                                         {"muted", colors.muted},
                                                                         {"onAccent", colors.onAccent},
                                                                         {"accentWash", colors.accentWash},
                                                                         {"accent", colors.accent},
                                                                         {"failureWash", colors.failureWash},
                                                                         {"failure", colors.failure}};
    for (const auto& [name, color] : names) {
        sheet.replace(QString("@") + name, color.name());
    }
    return sheet;
}

} // namespace

const Colors& colors() {
    return *current;
}

void applyAppearance(Appearance appearance) {
    loadResources();
    const bool systemDark = systemIsDark();
    current = appearance == Appearance::Dark || (appearance == Appearance::System && systemDark) ? &dark : &light;
    // The native styles ignore parts of a palette. Widgets take a new palette only while no sheet is set.
    qApp->setStyleSheet({});
    QApplication::setStyle("Fusion");
    QApplication::setPalette(paletteOf(*current));
    qApp->setStyleSheet(styleSheetOf(*current));
}

QIcon applicationIcon() {
    loadResources();
    return QIcon(":/window/tunewright.png");
}

} // namespace tw::ui
