#pragma once

#include <QWidget>

#include <vector>

namespace tw::ui {

class Selection;
class StudyData;

/// The tasks' times end to end, with the baselines above and the best kernels below. A click selects a task.
class ShareBars : public QWidget {
public:
    ShareBars(const StudyData* data, Selection* selection);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    struct Segment {
        QRectF area;
        int task = 0;
        QString label;
    };

    int barHeight() const;
    std::vector<Segment> segments() const;
    int taskAt(QPointF pixel) const;

    const StudyData* data_;
    Selection* selection_;
};

} // namespace tw::ui
