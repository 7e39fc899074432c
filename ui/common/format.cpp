#include "ui/common/format.h"

#include "engine/base/error.h"

#include <QDir>
#include <QFileInfo>
#include <QLocale>

#include <algorithm>
#include <cmath>
#include <map>

namespace tw::ui {
namespace {

QString pairText(std::int64_t first, std::int64_t second) {
    return first == second ? QString::number(first) : QString("%1×%2").arg(first).arg(second);
}

TaskName nameOfShape(const Matmul& shape) {
    return {QString("MatMul %1×%2×%3").arg(shape.m).arg(shape.n).arg(shape.k),
            shape.batch > 1 ? QString("batch %1").arg(shape.batch) : QString("m×n×k")};
}

TaskName nameOfShape(const Dense& shape) {
    return {QString("Dense %1→%2").arg(shape.k).arg(shape.n),
            (shape.open ? "tuned at " : "") + countText(shape.m, "row")};
}

TaskName nameOfShape(const Attention& shape) {
    return {QString("Attention %1×%2").arg(shape.queries).arg(shape.keys),
            QString("%1 of %2").arg(countText(shape.heads, "head")).arg(shape.depth) +
                (shape.batch > 1 ? QString(", batch %1").arg(shape.batch) : "") +
                (shape.mask != Mask::None ? ", mask" : "")};
}

TaskName nameOfShape(const Conv2d& shape) {
    const bool depthwise = shape.groups > 1 && shape.groups == shape.ci;
    QStringList details{QString("%1×%2").arg(shape.h.size).arg(shape.w.size)};
    if (shape.n > 1) {
        details << QString("batch %1").arg(shape.n);
    }
    if (shape.h.stride > 1 || shape.w.stride > 1) {
        details << "stride " + pairText(shape.h.stride, shape.w.stride);
    }
    if (shape.h.dilation > 1 || shape.w.dilation > 1) {
        details << "dilation " + pairText(shape.h.dilation, shape.w.dilation);
    }
    if (shape.groups > 1) {
        details << (depthwise ? QString("depthwise") : countText(shape.groups, "group"));
    }
    return {QString("Conv %1×%2, %3→%4").arg(shape.h.kernel).arg(shape.w.kernel).arg(shape.ci).arg(shape.co),
            details.join(", ")};
}

QString epilogueText(const Epilogue& epilogue) {
    static const std::map<Activation, QString> activations{
        {Activation::None, ""},         {Activation::Relu, ", ReLU"},           {Activation::Clip, ", clip"},
        {Activation::PRelu, ", PReLU"}, {Activation::Gelu, ", GELU"},           {Activation::GeluTanh, ", tanh GELU"},
        {Activation::Silu, ", SiLU"},   {Activation::HardSwish, ", hard swish"}};
    const auto addAt = [&](Residual place) { return epilogue.residual == place ? ", add" : ""; };
    return QString(epilogue.bias ? ", bias" : "") + addAt(Residual::BeforeActivation) +
           activations.at(epilogue.activation) + addAt(Residual::AfterActivation);
}

} // namespace

QString qtText(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

QString capitalised(const QString& text) {
    return text.left(1).toUpper() + text.mid(1);
}

QString qtPath(const std::filesystem::path& path) {
    return QDir::toNativeSeparators(QString::fromStdU16String(path.u16string()));
}

std::filesystem::path enginePath(const QString& path) {
    return path.toStdU16String();
}

QString roundedText(double value) {
    const double magnitude = value == 0 ? 2 : std::floor(std::log10(std::abs(value) / 0.9995));
    return QLocale().toString(value, 'f', static_cast<int>(std::clamp(2 - magnitude, 0.0, 6.0)));
}

std::string localNumber(double value) {
    return roundedText(value).toStdString();
}

QString countText(std::int64_t count) {
    return QLocale().toString(static_cast<qlonglong>(count));
}

QString countText(std::int64_t count, const QString& noun) {
    return countText(count) + ' ' + noun + (count == 1 ? "" : "s");
}

QString timesText(std::int64_t count) {
    return count == 1 ? "once" : countText(count, "time");
}

QString scoreText(const Score& score) {
    return qtText(score.text(localNumber));
}

QString costText(const Task& task, double cost) {
    return scoreText(unitOf(task).measured().score(cost));
}

QString wholeResultText(const Task& task, double cost) {
    return qtText(resultText(task, cost, localNumber));
}

QString timeText(double seconds) {
    return scoreText({seconds, Unit::seconds()});
}

QString waitText(double seconds) {
    const long long whole = std::llround(std::max(seconds, 0.0));
    const auto twoUnits = [](long long large, const char* largeUnit, long long rest, const char* restUnit) {
        const QString text = QString("%1 %2").arg(large).arg(largeUnit);
        return rest == 0 ? text : QString("%1 %2 %3").arg(text).arg(rest).arg(restUnit);
    };
    if (whole < 60) {
        return QString("%1 s").arg(whole);
    }
    return whole < 3600 ? twoUnits(whole / 60, "min", whole % 60, "s")
                        : twoUnits(whole / 3600, "h", whole % 3600 / 60, "min");
}

QString flopText(double flop) {
    const QStringList units{" FLOP", " kFLOP", " MFLOP", " GFLOP", " TFLOP"};
    qsizetype unit = 0;
    for (; flop >= 999.5 && unit + 1 < units.size(); ++unit) {
        flop /= 1000;
    }
    return roundedText(flop) + units[unit];
}

QString percentText(double fraction) {
    if (fraction > 0 && fraction < 0.001) {
        return "<" + QLocale().toString(0.1, 'f', 1) + '%';
    }
    return QLocale().toString(fraction * 100, 'f', 1) + '%';
}

QString gainText(double speedup) {
    if (!isMeaningful(speedup)) {
        return speedup > 1 ? "better" : "worse";
    }
    return (speedup < 10 ? QLocale().toString(speedup, 'f', 2) : roundedText(speedup)) + "×";
}

QString statusText(Status status) {
    if (status == Status::Ok) {
        return "OK";
    }
    return capitalised(qtText(nameOf(status)).replace('_', ' '));
}

QString noValue() {
    return "–";
}

QString shortSpecOf(const Task& task) {
    return task.isOperator() ? qtText(task.spec) : QFileInfo(qtText(task.spec)).fileName();
}

TaskName taskName(const Task& task) {
    if (!task.isOperator()) {
        return {qtText(task.id), task.isProgram() ? "your program" : "your kernel"};
    }
    try {
        const Operator op = parseOperator(task.spec);
        TaskName name = std::visit([](const auto& shape) { return nameOfShape(shape); }, op.shape);
        if (op.format.type != Precision::F32) {
            name.detail.prepend(qtText(concat(nameOf(op.format.type), ", ")));
        }
        name.detail += epilogueText(op.epilogue) + (op.onSlices ? ", in a Concat" : "");
        return name;
    } catch (const InputError&) {
        // Another tuner's task is a name, and then its arguments if it has any.
        const QString spec = qtText(task.spec);
        return {spec.section(' ', 0, 0), spec.contains(' ') ? spec.section(' ', 1) : qtText(task.id)};
    }
}

QString plainToolTip(const QString& text) {
    return text.isEmpty() ? text : "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

QString shortcutNote() {
    return "This algorithm skips multiplications. Its GFLOPS are counted by the direct algorithm, and can exceed the "
           "CPU's peak.";
}

QString estimateNote() {
    return "An estimate: the sum of the tasks' times, each timed alone.";
}

} // namespace tw::ui
