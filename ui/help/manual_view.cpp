#include "ui/help/manual_view.h"

#include "ui/common/theme.h"
#include "ui/help/manual_text.h"

#include <QAbstractTextDocumentLayout>
#include <QFontDatabase>
#include <QScrollBar>
#include <QTextBlock>
#include <QTextTable>

#include <algorithm>

namespace tw::ui {
namespace {

constexpr int pageMargin = 20;

/// Each run of characters that have one format, selected.
QList<QTextCursor> runsOfDocument(QTextDocument* document) {
    QList<QTextCursor> runs;
    for (QTextBlock block = document->begin(); block.isValid(); block = block.next()) {
        for (auto part = block.begin(); !part.atEnd(); ++part) {
            runs << QTextCursor(document);
            runs.last().setPosition(part.fragment().position());
            runs.last().setPosition(part.fragment().position() + part.fragment().length(), QTextCursor::KeepAnchor);
        }
    }
    return runs;
}

void styleManualBlocks(QTextDocument* document) {
    for (QTextBlock block = document->begin(); block.isValid(); block = block.next()) {
        QTextCursor cursor(block);
        QTextBlockFormat format = block.blockFormat();
        if (format.hasProperty(QTextFormat::BlockCodeLanguage)) {
            format.setBackground(colors().window);
            format.setNonBreakableLines(false);
        } else if (cursor.currentTable() == nullptr) {
            format.setTopMargin(format.headingLevel() > 1 ? 20 : block.textList() != nullptr ? 3 : 9);
            format.setBottomMargin(block.textList() != nullptr ? 3 : 9);
        }
        cursor.setBlockFormat(format);
    }
    for (QTextFrame* frame : document->rootFrame()->childFrames()) {
        if (auto* table = qobject_cast<QTextTable*>(frame)) {
            QTextTableFormat format = table->format();
            format.setBorder(1);
            format.setBorderBrush(colors().line);
            format.setBorderStyle(QTextFrameFormat::BorderStyle_Solid);
            format.setBorderCollapse(true);
            format.setCellSpacing(0);
            format.setCellPadding(5);
            table->setFormat(format);
        }
    }
}

} // namespace

ManualView::ManualView() {
    setOpenLinks(false);
    QFont larger = font();
    larger.setPointSizeF(larger.pointSizeF() * 1.1);
    setFont(larger);
}

QString ManualView::placeOf(const QUrl& link) const {
    return QUrl("manual:/" + page_).resolved(link).toString(QUrl::RemoveScheme).mid(1);
}

QVariant ManualView::loadResource(int /*type*/, const QUrl& name) {
    return QImage(manualRoot + placeOf(name));
}

void ManualView::render() {
    document()->clear();
    document()->setMarkdown(manualPage(page_), QTextDocument::MarkdownFeatures(QTextDocument::MarkdownDialectGitHub) |
                                                   QTextDocument::MarkdownNoHTML);
    QTextCursor batch(document());
    batch.beginEditBlock();
    document()->setDocumentMargin(pageMargin);
    styleManualBlocks(document());
    const QString fixed = QFontDatabase::systemFont(QFontDatabase::FixedFont).family();
    for (QTextCursor& run : runsOfDocument(document())) {
        QTextCharFormat format = run.charFormat();
        if (format.isAnchor()) {
            format.setForeground(colors().accent);
        }
        // Code comes in the size of the system's fixed font, which need not suit the text's.
        if (format.fontFixedPitch() || format.fontFamilies().toStringList().contains(fixed)) {
            format.setFontPointSize(font().pointSizeF() * 0.95);
        }
        run.setCharFormat(format);
    }
    batch.endEditBlock();
    fitPictures();
}

void ManualView::fitPictures() {
    for (QTextCursor& run : runsOfDocument(document())) {
        if (QTextImageFormat format = run.charFormat().toImageFormat(); format.isValid()) {
            const QImage picture = loadResource(QTextDocument::ImageResource, format.name()).value<QImage>();
            const int width = std::min(picture.width(), std::max(viewport()->width() - 2 * pageMargin - 4, 100));
            // Qt would scale it without smoothing.
            document()->addResource(
                QTextDocument::ImageResource, format.name(),
                picture.scaledToWidth(qRound(width * devicePixelRatioF()), Qt::SmoothTransformation));
            format.setWidth(width);
            run.setCharFormat(format);
        }
    }
}

bool ManualView::showPlace(const QString& place) {
    if (manualPage(place.section('#', 0, 0)).isEmpty()) {
        return false;
    }
    page_ = place.section('#', 0, 0);
    setExtraSelections({});
    render();
    moveCursor(QTextCursor::Start);
    verticalScrollBar()->setValue(0);
    const QString anchor = place.section('#', 1);
    for (QTextBlock block = document()->begin(); block.isValid() && !anchor.isEmpty(); block = block.next()) {
        if (block.blockFormat().headingLevel() > 0 && anchorOfHeading(block.text()) == anchor) {
            const QAbstractTextDocumentLayout* layout = document()->documentLayout();
            // Laying out the last block gives the scroll bar its whole range.
            layout->blockBoundingRect(document()->lastBlock());
            setTextCursor(QTextCursor(block));
            verticalScrollBar()->setValue(qRound(layout->blockBoundingRect(block).top()) - 8);
            return true;
        }
    }
    return anchor.isEmpty();
}

void ManualView::highlight(const QStringList& words) {
    QList<ExtraSelection> marks;
    QTextCharFormat format;
    format.setBackground(colors().failureWash);
    format.setForeground(colors().failure);
    for (const QString& word : words) {
        const QRegularExpression pattern = atWordStart(word);
        for (QTextCursor found = document()->find(pattern); !found.isNull(); found = document()->find(pattern, found)) {
            marks << ExtraSelection{found, format};
        }
    }
    setExtraSelections(marks);
}

void ManualView::changeEvent(QEvent* event) {
    QTextBrowser::changeEvent(event);
    if (event->type() == QEvent::PaletteChange && !page_.isEmpty()) {
        const int scrolled = verticalScrollBar()->value();
        render();
        verticalScrollBar()->setValue(scrolled);
    }
}

void ManualView::resizeEvent(QResizeEvent* event) {
    QTextBrowser::resizeEvent(event);
    fitPictures();
}

} // namespace tw::ui
