#pragma once

#include "engine/trial/gpu.h"
#include "engine/tuning/options/option_table.h"

#include <QTabWidget>

class QComboBox;
class QFormLayout;
class QSpinBox;

namespace tw::ui {

class BudgetField;

/// How to tune: the usual options on one tab, and all others of the command line on a second.
class OptionFields : public QTabWidget {
    Q_OBJECT

public:
    OptionFields();

    /// Throws InputError, naming the field, for a value that cannot be read.
    Settings settings() const;
    /// `devices` are the keys on offer beside this machine.
    void present(const Settings& settings, const std::vector<std::string>& devices);
    /// Offers what the workload has a use for. `api` is that of a GPU's kernel.
    void suit(const std::vector<Task>& tasks, std::optional<GpuApi> api, bool isModel);

signals:
    void changed();

private:
    /// Unless the user or the settings have chosen one.
    void suggestBudget(const std::vector<Task>& tasks);
    /// This machine's, for a kernel of that API. Nothing takes them away.
    void offerGpus(std::optional<GpuApi> api);
    QWidget* usualPage();
    /// As the last two rows.
    void addErrorBudget(QFormLayout* form);
    void offerErrorBudget(bool isOffered);
    QWidget* otherPage();
    /// Makes the field that of the option, and names it so.
    void bind(std::string_view option, QWidget* field, const QString& spoken, const QString& help);

    BudgetField* budget_;
    QSpinBox* threads_;
    QComboBox* device_;
    QFormLayout* usualForm_ = nullptr;
    bool offersErrorBudget_ = false;
    std::optional<GpuApi> gpuApi_;
    /// Each option but those of the budget's field.
    std::vector<std::pair<const Option*, QWidget*>> fields_;
    std::optional<Budget> suggestedBudget_;
};

} // namespace tw::ui
