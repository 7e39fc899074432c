#pragma once

#include "engine/trial/task.h"
#include "engine/trial/trial.h"

#include <QString>

// The engine's values as a person reads them.
namespace tw::ui {

QString qtText(std::string_view text);
QString capitalised(const QString& text);
/// With the system's own separators.
QString qtPath(const std::filesystem::path& path);
std::filesystem::path enginePath(const QString& path);

/// Three significant digits, and never an exponent.
QString roundedText(double value);
/// The same as a NumberWording.
std::string localNumber(double value);
QString countText(std::int64_t count);
/// "1 trial", "12 trials".
QString countText(std::int64_t count, const QString& noun);
/// "once", "3 times".
QString timesText(std::int64_t count);
QString scoreText(const Score& score);
/// What was measured of the task: a time, or its program's own score.
QString costText(const Task& task, double cost);
/// The same, with the GFLOPS if it has any.
QString wholeResultText(const Task& task, double cost);
/// A kernel's time, such as "41.2 µs".
QString timeText(double seconds);
/// A wait, such as "2 min 5 s".
QString waitText(double seconds);
QString flopText(double flop);
QString percentText(double fraction);
QString gainText(double speedup);
QString statusText(Status status);
/// What stands for a value that does not exist.
QString noValue();

struct TaskName {
    /// Such as "Conv 3×3, 64→128".
    QString title;
    /// Such as "56×56, stride 2, bias, ReLU".
    QString detail;

    QString whole() const { return detail.isEmpty() ? title : title + " · " + detail; }
};
TaskName taskName(const Task& task);
/// An operator's spec, or a kernel file's name without its folder.
QString shortSpecOf(const Task& task);

/// Qt guesses whether a tooltip is HTML. This one shows the text as it is, whatever it holds.
QString plainToolTip(const QString& text);

QString shortcutNote();
QString estimateNote();

} // namespace tw::ui
