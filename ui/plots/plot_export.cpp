#include "ui/plots/plot_export.h"

#include "engine/interchange/output_file.h"
#include "ui/common/format.h"
#include "ui/common/theme.h"
#include "ui/dialogs/fields.h"
#include "ui/session/background.h"

#include <qcustomplot.h>

#include <QAbstractButton>
#include <QApplication>
#include <QBuffer>
#include <QClipboard>
#include <QMenu>
#include <QMessageBox>
#include <QPdfWriter>

#include <algorithm>

namespace tw::ui {
namespace {

constexpr auto offeredProperty = "isPlot";
constexpr auto leftOutProperty = "leftOutOfPictures";

/// Widget by widget, since a canvas would otherwise only copy the pixels that it keeps for the screen.
void paintTree(QCPPainter& painter, QWidget* widget) {
    if (auto* canvas = qobject_cast<QCustomPlot*>(widget)) {
        canvas->toPainter(&painter, canvas->width(), canvas->height());
        return;
    }
    widget->render(&painter, {}, {}, {});
    for (QWidget* child : widget->findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
        if (child->isVisibleTo(widget) && !child->isWindow() && !child->property(leftOutProperty).toBool() &&
            qobject_cast<QAbstractButton*>(child) == nullptr) {
            painter.save();
            painter.translate(child->pos());
            paintTree(painter, child);
            painter.restore();
        }
    }
}

void paintPlot(QCPPainter& painter, QWidget* plot) {
    painter.setMode(QCPPainter::pmNoCaching);
    painter.setMode(QCPPainter::pmNonCosmetic);
    painter.fillRect(plot->rect(), colors().surface);
    paintTree(painter, plot);
}

QImage imageOf(QWidget* plot) {
    const qreal ratio = std::max(2.0, plot->devicePixelRatioF());
    QImage image(plot->size() * ratio, QImage::Format_RGB32);
    image.setDevicePixelRatio(ratio);
    QCPPainter painter(&image);
    paintPlot(painter, plot);
    return image;
}

/// With at least twice the pixels of an ordinary screen.
QByteArray pngOf(QWidget* plot) {
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    imageOf(plot).save(&buffer, "PNG");
    return buffer.data();
}

/// With lines and text as vectors.
QByteArray pdfOf(QWidget* plot) {
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    QPdfWriter writer(&buffer);
    writer.setCreator("Tunewright");
    // At the screen's resolution, fonts keep the sizes that the layout gave them room for.
    writer.setResolution(plot->logicalDpiX());
    writer.setPageSize(
        QPageSize(QSizeF(plot->size()) / plot->logicalDpiX(), QPageSize::Inch, {}, QPageSize::ExactMatch));
    writer.setPageMargins({});
    QCPPainter painter(&writer);
    painter.setMode(QCPPainter::pmVectorized);
    paintPlot(painter, plot);
    painter.end();
    return buffer.data();
}

void save(QWidget* plot, const QString& path) {
    const QByteArray bytes = path.endsWith(".pdf", Qt::CaseInsensitive) ? pdfOf(plot) : pngOf(plot);
    runInBackground(
        plot, [path, bytes] { writeOutputFile(enginePath(path), std::string_view(bytes.data(), bytes.size())); },
        [path] { rememberExport(path); },
        [plot](const QString& problem) {
            auto* box = new QMessageBox(QMessageBox::Warning, "Save Plot", problem, QMessageBox::Ok, plot);
            box->setTextFormat(Qt::PlainText);
            box->setAttribute(Qt::WA_DeleteOnClose);
            box->open();
        });
}

} // namespace

void leaveOutOfPictures(QWidget* widget) {
    widget->setProperty(leftOutProperty, true);
}

void askToSavePlot(QWidget* plot) {
    QFileDialog* dialog =
        chooseFile(plot, "Save Plot", QFileDialog::AnyFile, "PNG picture (*.png);;PDF document (*.pdf)", exportFolder(),
                   [plot](const QString& path) { save(plot, path); });
    dialog->setOption(QFileDialog::DontConfirmOverwrite, false);
    dialog->setDefaultSuffix("png");
    dialog->selectFile(plot->objectName());
    QObject::connect(dialog, &QFileDialog::filterSelected, dialog, [dialog](const QString& filter) {
        dialog->setDefaultSuffix(filter.startsWith("PDF") ? "pdf" : "png");
    });
}

void offerPlotExport(QWidget* plot) {
    plot->setProperty(offeredProperty, true);
    plot->setContextMenuPolicy(Qt::CustomContextMenu);
    QObject::connect(plot, &QWidget::customContextMenuRequested, plot, [plot](QPoint position) {
        auto* menu = new QMenu(plot);
        menu->setAttribute(Qt::WA_DeleteOnClose);
        menu->addAction("&Save as PNG or PDF…", plot, [plot] { askToSavePlot(plot); });
        menu->addAction("&Copy picture", plot, [plot] { QGuiApplication::clipboard()->setImage(imageOf(plot)); });
        menu->popup(plot->mapToGlobal(position));
    });
}

bool isOfferedPlot(const QWidget* widget) {
    return widget->property(offeredProperty).isValid();
}

QWidget* visiblePlotIn(QWidget* page) {
    QWidget* largest = nullptr;
    const auto areaOf = [](const QWidget* widget) {
        return widget == nullptr ? 0 : widget->width() * widget->height();
    };
    for (QWidget* widget : page->findChildren<QWidget*>()) {
        if (isOfferedPlot(widget) && !widget->visibleRegion().isEmpty()) {
            if (widget->isAncestorOf(QApplication::focusWidget())) {
                return widget;
            }
            largest = areaOf(widget) > areaOf(largest) ? widget : largest;
        }
    }
    return largest;
}

} // namespace tw::ui
