#include "ui/help/manual_text.h"

#include <QFile>

#include <algorithm>

// Outside any namespace, as Qt requires for the resources of a static library.
static void loadManual() {
    Q_INIT_RESOURCE(manual);
}

namespace tw::ui {
namespace {

struct ManualSection {
    ManualEntry entry;
    QString text;
};

QList<ManualSection> sectionsOfPage(const ManualEntry& page) {
    static const QRegularExpression heading("^##+ (.*)");
    QList<ManualSection> sections{ManualSection{page, {}}};
    bool inCode = false;
    for (const QString& line : manualPage(page.place).split('\n')) {
        inCode = inCode != line.startsWith("```");
        if (const QString title = heading.match(line).captured(1).remove('`'); !inCode && !title.isEmpty()) {
            sections << ManualSection{
                ManualEntry{page.title + " › " + title, page.place + '#' + anchorOfHeading(title)}, {}};
        }
        sections.last().text += line + ' ';
    }
    return sections;
}

} // namespace

QString manualPage(const QString& page) {
    loadManual();
    QFile file(manualRoot + page);
    return page.endsWith(".md") && file.open(QFile::ReadOnly | QFile::Text) ? QString::fromUtf8(file.readAll())
                                                                            : QString();
}

QString anchorOfHeading(const QString& heading) {
    static const QRegularExpression punctuation("[^\\w\\- ]", QRegularExpression::UseUnicodePropertiesOption);
    return heading.toLower().remove(punctuation).replace(' ', '-');
}

QList<ManualEntry> manualContents() {
    static const QRegularExpression item(R"(^## (.*)|\[[^\]]+\]\(([^)#:]+\.md)\))",
                                         QRegularExpression::MultilineOption);
    QList<ManualEntry> contents;
    for (const QRegularExpressionMatch& match : item.globalMatch(manualPage("README.md"))) {
        const QString page = match.captured(2);
        contents << ManualEntry{page.isEmpty() ? match.captured(1) : manualPage(page).section('\n', 0, 0).mid(2), page};
    }
    return contents;
}

QRegularExpression atWordStart(const QString& sought) {
    return QRegularExpression("(?<![a-z])" + QRegularExpression::escape(sought),
                              QRegularExpression::CaseInsensitiveOption);
}

QList<ManualEntry> searchManual(const QStringList& words) {
    QList<QRegularExpression> patterns(words.size());
    std::ranges::transform(words, patterns.begin(), atWordStart);
    const QRegularExpression phrase = atWordStart(words.join(' '));
    QList<ManualEntry> inTitle;
    QList<ManualEntry> together;
    QList<ManualEntry> apart;
    for (const ManualEntry& page : manualContents()) {
        for (const ManualSection& section : sectionsOfPage(page)) {
            if (std::ranges::all_of(patterns,
                                    [&](const QRegularExpression& word) { return section.text.contains(word); })) {
                (section.entry.title.contains(phrase) ? inTitle
                 : section.text.contains(phrase)      ? together
                                                      : apart)
                    << section.entry;
            }
        }
    }
    return inTitle + together + apart;
}

} // namespace tw::ui
