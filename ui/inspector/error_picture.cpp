#include "ui/inspector/error_picture.h"

#include "engine/actions/inspect/explanation.h"
#include "ui/common/format.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"

#include <QPainter>

#include <algorithm>

namespace tw::ui {
namespace {

class ErrorCells : public QWidget {
public:
    explicit ErrorCells(ErrorMap map) : map_(std::move(map)) {
        setFixedHeight(std::clamp(5 * static_cast<int>(map_.cells.size()), 16, 80) + 2);
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        const int high = static_cast<int>(map_.cells.size());
        const int wide = static_cast<int>(map_.cells.front().size());
        const auto corner = [&](int x, int y) {
            return QPoint(1 + x * (width() - 2) / wide, 1 + y * (height() - 2) / high);
        };
        QPainter painter(this);
        painter.fillRect(rect(), colors().line);
        painter.fillRect(rect().adjusted(1, 1, -1, -1), colors().window);
        for (int y = 0; y < high; ++y) {
            for (int x = 0; x < wide; ++x) {
                if (const int share = map_.cells[y][x] - '0'; share > 0) {
                    painter.setOpacity(0.46 + 0.06 * share); // One wrong value among thousands must show too.
                    painter.fillRect(QRect(corner(x, y), corner(x + 1, y + 1) - QPoint(1, 1)), colors().failure);
                }
            }
        }
    }

private:
    ErrorMap map_;
};

} // namespace

QWidget* makeErrorPicture(ErrorMap map, const QString& buffer, const QString& words) {
    const QString caption = buffer + ": " + qtText(captionOf(map));
    QWidget* cells = named(new ErrorCells(std::move(map)), "errorMap", "Wrong values of " + buffer);
    cells->setAccessibleDescription(words);
    cells->setToolTip("Coloured where values are wrong, and paler where only some are. Index 0 is at the top left.");
    return frameOf(vbox({cells, named(makeParagraph(caption, "muted"), "errorMapCaption")}, 2, {0, 4, 0, 0}));
}

} // namespace tw::ui
