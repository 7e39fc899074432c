#pragma once

#include "ui/plots/plot_frame.h"

#include <QElapsedTimer>
#include <QTimer>

#include <functional>
#include <memory>

namespace tw::ui {

class Subject;

/// A view that works its contents out on another thread, and only while it is visible. It answers the user at once,
/// but follows arriving trials at a pace that leaves the CPU to the kernels being timed.
class AnalysisView : public PlotFrame {
public:
    AnalysisView(const char* object, Subject* subject);

    /// Whether it shows the study, the filter and its controls as they are now.
    bool isCurrent() const { return !stale_ && !working_; }

protected:
    /// Runs on the window's thread, if the view still exists and nothing has superseded it.
    using Presentation = std::function<void()>;
    /// Runs on another thread, so it touches only what it has captured by value.
    using Work = std::function<Presentation()>;

    /// Called only while the subject has a task.
    virtual Work work() = 0;
    virtual QString subtitle() const;

    Subject& subject() const { return *subject_; }
    /// Drops what is being worked out, and starts anew.
    void refresh();

    /// Makes a chart the body, tied to the selection.
    void addSelectableChart();
    void addLogToggle();
    /// Work that shows the chart which `make` returns.
    Work charting(std::function<analysis::Chart()> make);
    /// The same in steps: what the user chose, a call for the other thread, and one for the window's.
    std::optional<bool> logarithmic() const { return logarithmic_; }
    static std::shared_ptr<analysis::Chart> prepared(analysis::Chart chart, std::optional<bool> logarithmic);
    void showPrepared(analysis::Chart& chart);

private:
    void start();
    void finish(const Presentation& present);

    Subject* subject_;
    bool stale_ = true;
    bool working_ = false;
    bool superseded_ = false;
    QElapsedTimer clock_;
    /// Runs after each piece of work. Until it ends, new trials start no other.
    QTimer rest_;
    QPushButton* logScale_ = nullptr;
    /// Nothing until the user has chosen.
    std::optional<bool> logarithmic_;
};

} // namespace tw::ui
