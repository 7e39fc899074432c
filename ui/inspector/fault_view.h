#pragma once

#include "engine/actions/inspect/faults.h"
#include "ui/common/job.h"
#include "ui/inspector/place_links.h"

#include <QWidget>

class QBoxLayout;
class QPushButton;

namespace tw::ui {

class StudyController;

/// The source line and the stack of an own kernel's failure, and its rerun under AddressSanitizer.
class FaultView : public QWidget {
public:
    struct Handlers {
        /// The remark says what the place is.
        std::function<void(const SourcePlace&, const QString& remark)> show;
        std::function<void(const SourcePlace&)> edit;
        /// The user has asked for the compiler to be run.
        std::function<void()> allowCompiling;
    };

    FaultView(StudyController* controller, const Trial& trial, Handlers handlers);

    /// Runs the compiler, unless the trial has no stack or it is known already. `then` hears where the kernel went
    /// wrong, if that can be told.
    void findPlace(std::function<void(std::optional<SourcePlace>)> then = {});

private:
    void sanitize();
    void showStack(QBoxLayout* section, const SourceStack& stack);
    /// Gives a new, empty layout to fill.
    static QBoxLayout* renew(QWidget* section);

    StudyController* controller_;
    std::int64_t trial_;
    Handlers handlers_;
    QWidget* stack_;
    QWidget* report_;
    QPushButton* sanitize_;
    enum class Stack { Unasked, Awaited, Settled } state_ = Stack::Settled;
    std::function<void(std::optional<SourcePlace>)> waiting_;
    std::optional<SourcePlace> place_;
    Job work_;
};

} // namespace tw::ui
