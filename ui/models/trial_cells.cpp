// The columns of TrialModel, and what its cells show.
#include "engine/trial/facts.h"
#include "engine/trial/gpu.h"
#include "ui/common/remedies.h"
#include "ui/common/theme.h"
#include "ui/models/trial_model.h"

#include <QLocale>

#include <algorithm>
#include <cmath>

namespace tw::ui {
namespace {

QString metricCellText(double value) {
    const bool isCount = std::abs(value) < 1e12 && (std::abs(value) >= 1e4 || std::floor(value) == value);
    return isCount ? countText(std::llround(value)) : QLocale().toString(value, 'g', 4);
}

QString sameCodeText(std::int64_t trial) {
    return QString("Not timed: the same code as trial %1").arg(trial);
}

} // namespace

int TrialModel::columnOf(std::uint32_t field) const {
    return FirstField + static_cast<int>(std::ranges::find(fields_, field) - fields_.begin());
}

void TrialModel::addColumns() {
    const PackedTrials& packed = data_->packed();
    const auto isKnob = [&](std::uint32_t field) { return !packed.fields[field].isMetric; };
    for (std::size_t at = fieldsOfTasks_.size(); at < packed.fieldsOfTasks.size(); ++at) {
        fieldsOfTasks_.insert(packed.fieldsOfTasks[at]);
    }
    // A log whose every record has new names must not bring the table to a halt.
    constexpr std::size_t mostFields = 1000;
    for (; seen_.fields < std::min(packed.fields.size(), mostFields); ++seen_.fields) {
        const auto field = static_cast<std::uint32_t>(seen_.fields);
        const auto& [name, isMetric] = packed.fields[field];
        if (isMetric && name == fact::sameAs && !data_->conditions().imported()) {
            sameAsField_ = field;
            continue;
        }
        const auto* first = std::find_if(packed.settings.begin() + seen_.settings, packed.settings.end(),
                                         [field](const Setting& setting) { return setting.field == field; });
        const bool numeric = first == packed.settings.end() || !std::holds_alternative<std::string>(first->value);
        const auto place = isMetric ? fields_.end() : std::ranges::find_if_not(fields_, isKnob);
        const int column = FirstField + static_cast<int>(place - fields_.begin());
        const QString ofGpu = isMetric && !data_->conditions().imported() ? qtText(fact::titleOfGpuMetric(name)) : "";
        const char* help = !ofGpu.isEmpty() ? "The filter knows it by that name."
                           : isMetric       ? "As the log gives it"
                                            : "A knob. Bold values differ from the baseline's.";
        beginInsertColumns({}, column, column);
        fields_.insert(place, field);
        columns().insert(column,
                         {ofGpu.isEmpty() ? qtText(name) : ofGpu, numeric, plainToolTip(qtText(name) + '\n' + help)});
        endInsertColumns();
        emit columnGrew(column, isMetric ? "0,000,000" : "");
    }
    seen_.longestSettings.resize(seen_.fields);
    for (; seen_.settings < packed.settings.size(); ++seen_.settings) {
        const Setting& setting = packed.settings[seen_.settings];
        if (setting.field < seen_.fields && setting.text.size() > seen_.longestSettings[setting.field]) {
            seen_.longestSettings[setting.field] = setting.text.size();
            emit columnGrew(columnOf(setting.field), qtText(textOf(setting.value)));
        }
    }
    const auto noteMessage = [this](const std::string& message) {
        if (message.size() > seen_.longestMessage) {
            seen_.longestMessage = message.size();
            emit columnGrew(messageColumn(), windowText(storedMessage(message)));
        }
    };
    for (; seen_.messages < packed.messages.size(); ++seen_.messages) {
        noteMessage(packed.messages[seen_.messages]);
    }
    if (sameAsField_) {
        noteMessage(sameCodeText(data_->trials().back().id).toStdString());
    }
}

void TrialModel::dropColumns() {
    if (!fields_.empty()) {
        beginRemoveColumns({}, FirstField, messageColumn() - 1);
        columns().remove(FirstField, std::ssize(fields_));
        fields_.clear();
        endRemoveColumns();
    }
    fieldsOfTasks_.clear();
    sameAsField_.reset();
    seen_ = {};
    emit columnGrew(messageColumn(), {});
}

std::int64_t TrialModel::sameAs(const TrialEntry& trial) const {
    return sameAsField_ ? std::llround(data_->packed().metricOf(trial, *sameAsField_).value_or(0)) : 0;
}

const Setting* TrialModel::usualSetting(const TrialEntry& trial, int column) const {
    const int baseline = data_->tasks()[trial.task].baseline;
    if (baseline < 0 || column < FirstField || column == messageColumn()) {
        return nullptr;
    }
    const std::uint32_t field = fields_[column - FirstField];
    const PackedTrials& packed = data_->packed();
    return packed.settingOf(trial, field) != nullptr ? packed.settingOf(packed.entries[baseline], field) : nullptr;
}

bool TrialModel::differs(const TrialEntry& trial, int column) const {
    const Setting* usual = usualSetting(trial, column);
    return usual != nullptr && usual != data_->packed().settingOf(trial, usual->field);
}

QString TrialModel::resultText(const TrialEntry& trial) const {
    if (trial.status != Status::Ok) {
        return statusText(trial.status);
    }
    if (!data_->staleReason(trial).isEmpty()) {
        return "Stale";
    }
    if (data_->isBest(trial)) {
        return trial.baseline ? "Baseline, best" : "Best";
    }
    const int compared = selection_->comparedTrial();
    if (compared != Selection::none && data_->trials()[compared].id == trial.id) {
        return "Compared";
    }
    if (trial.baseline) {
        return "Baseline";
    }
    return sameAs(trial) != 0 ? QString("Same as %1").arg(sameAs(trial)) : statusText(trial.status);
}

QString TrialModel::messageText(const TrialEntry& trial) const {
    QString message = windowText(storedMessage(data_->packed().messages[trial.message]));
    if (sameAs(trial) == 0) {
        return message;
    }
    return message.isEmpty() ? sameCodeText(sameAs(trial)) : message + ' ' + sameCodeText(sameAs(trial));
}

QString TrialModel::text(const TrialEntry& trial, int column) const {
    switch (column) {
    case Id:
        return QString::number(trial.id);
    case TaskTitle:
        return data_->tasks()[trial.task].name.title;
    case Result:
        return resultText(trial);
    case Gflops: {
        const std::optional<double> gflops = gflopsOf(data_->tasks()[trial.task].task.flop, trial.seconds);
        return gflops ? (trial.shortcut ? "◆ " : "") + roundedText(*gflops) : noValue();
    }
    case Time:
        return trial.seconds ? scoreText(scale_.unit.score(*trial.seconds)) : noValue();
    default:
        break;
    }
    if (column == messageColumn()) {
        return messageText(trial);
    }
    const std::uint32_t field = fields_[column - FirstField];
    if (const Setting* setting = data_->packed().settingOf(trial, field)) {
        return qtText(textOf(setting->value));
    }
    const std::optional<double> metric = data_->packed().metricOf(trial, field);
    return metric ? metricCellText(*metric) : QString();
}

QString TrialModel::toolTip(const TrialEntry& trial, int column) const {
    switch (column) {
    case Id:
        return qtText(textOf(data_->configOf(trial))).replace(',', ", ");
    case TaskTitle:
        return qtText(data_->tasks()[trial.task].task.spec);
    case Result:
        // Many knobs push the message's own column out of sight.
        return (messageText(trial) + '\n' + data_->staleReason(trial)).trimmed();
    case Gflops:
        return trial.shortcut ? shortcutNote() : QString();
    case Time:
        return {};
    default:
        break;
    }
    if (differs(trial, column)) {
        return text(trial, column) + "\nThe baseline has " + qtText(usualSetting(trial, column)->text);
    }
    const std::optional<double> metric =
        column == messageColumn() ? std::nullopt : data_->packed().metricOf(trial, fields_[column - FirstField]);
    return metric ? QString::number(*metric, 'g', QLocale::FloatingPointShortest) : text(trial, column);
}

QVariant TrialModel::color(const TrialEntry& trial, int column) const {
    if (column == Result && trial.status != Status::Ok) {
        return colors().failure;
    }
    const bool isUsual = usualSetting(trial, column) != nullptr && !differs(trial, column);
    if (column == messageColumn() || isUsual || !data_->staleReason(trial).isEmpty()) {
        return colors().muted;
    }
    return column == Result && data_->isBest(trial) ? colors().accent : QVariant();
}

QVariant TrialModel::cell(int row, int column, int role) const {
    const TrialEntry& trial = data_->trials()[rows_[row]];
    switch (role) {
    case Qt::DisplayRole:
        return text(trial, column);
    case Qt::ToolTipRole: {
        const QString tip = toolTip(trial, column);
        return tip.isEmpty() ? QVariant() : plainToolTip(tip);
    }
    case Qt::ForegroundRole:
        return color(trial, column);
    case boldRole:
        return differs(trial, column);
    default:
        return {};
    }
}

} // namespace tw::ui
