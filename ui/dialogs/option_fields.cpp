#include "ui/dialogs/option_fields.h"

#include "engine/actions/doctor.h"
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/toolchains/build_functions.h"
#include "ui/common/format.h"
#include "ui/dialogs/fields.h"
#include "ui/session/background.h"

#include <QAbstractItemView>
#include <QCheckBox>
#include <QComboBox>
#include <QDir>
#include <QFormLayout>
#include <QLineEdit>
#include <QMetaProperty>
#include <QScrollArea>
#include <QSpinBox>
#include <QThread>

#include <algorithm>

namespace tw::ui {
namespace {

constexpr int mostRemoteThreads = 256;

void offerChoice(QComboBox* list, const QString& value) {
    static const QMap<QString, QString> meanings{{"auto", "recommended"},
                                                 {"xgb", "cost model"},
                                                 {"ga", "genetic"},
                                                 {"model", "cold weights"},
                                                 {"ndk", "Android"}};
    if (list->findData(value) < 0) {
        list->addItem(value.isEmpty()            ? "Automatic"
                      : meanings.contains(value) ? value + " (" + meanings[value] + ')'
                                                 : value,
                      value);
    }
}

QComboBox* makeChoices(const Option& option) {
    auto* list = new QComboBox;
    if (option.get({}).empty()) {
        offerChoice(list, {});
    }
    for (const std::string& value : option.choices) {
        offerChoice(list, qtText(value));
    }
    return list;
}

/// Takes milliseconds, but shows no trailing zeros.
class SecondsBox : public QDoubleSpinBox {
public:
    QString textFromValue(double value) const override {
        return locale().toString(value, 'f', QLocale::FloatingPointShortest).remove(locale().groupSeparator());
    }
};

QDoubleSpinBox* makeTimeout() {
    auto* box = new SecondsBox;
    box->setDecimals(3);
    box->setRange(0, 86'400);
    box->setSpecialValueText("Automatic");
    box->setSuffix(" s");
    return box;
}

QWidget* pageOf(QFormLayout* form) {
    form->setContentsMargins(0, 10, 2, 0);
    return frameOf(form);
}

/// As the option takes it. A spin box that shows its special text has none.
QString textIn(const QWidget* field) {
    if (const auto* choice = qobject_cast<const QComboBox*>(field)) {
        return choice->currentData().toString();
    }
    const auto* number = qobject_cast<const QAbstractSpinBox*>(field);
    const QVariant value = field->metaObject()->userProperty().read(field);
    return number != nullptr && value.toDouble() == 0 ? QString() : value.toString().trimmed();
}

void showText(QWidget* field, const QString& text) {
    if (auto* choice = qobject_cast<QComboBox*>(field)) {
        // A file may hold what the list lacks, such as a target with its system.
        offerChoice(choice, text);
        choice->setCurrentIndex(choice->findData(text));
    } else if (qobject_cast<QAbstractSpinBox*>(field) != nullptr) {
        field->setProperty("value", QString(text).remove('s').toDouble());
    } else {
        field->metaObject()->userProperty().write(field, text);
    }
}

void readField(const Option& option, const QWidget* field, Settings& settings) {
    const QString text = textIn(field);
    for (const QString& value :
         option.kind == Option::Kind::Paths ? text.split(QDir::listSeparator()) : QStringList(text)) {
        try {
            if (!value.isEmpty()) {
                option.set(settings, value.toStdString());
            }
        } catch (const InputError& error) {
            throw InputError(error.code(), {labelOfOption(option.name), ": ", error.message()});
        }
    }
}

} // namespace

OptionFields::OptionFields() : budget_(new BudgetField), threads_(new QSpinBox), device_(new QComboBox) {
    styleTabs(this, "Options");
    setObjectName("options");
    setRole(tabBar(), "");
    addTab(usualPage(), "How");
    addTab(otherPage(), "More options");
    offerErrorBudget(false);
    present({}, {});
    connect(budget_, &BudgetField::changed, this, &OptionFields::changed);
}

void OptionFields::bind(std::string_view option, QWidget* field, const QString& spoken, const QString& help) {
    fields_.emplace_back(findOption(option), field);
    named(field, fields_.back().first->name.c_str(), spoken)->setToolTip(plainToolTip(help));
    connect(field, field->metaObject()->userProperty().notifySignal(), this,
            QMetaMethod::fromSignal(&OptionFields::changed));
}

void OptionFields::suit(const std::vector<Task>& tasks, std::optional<GpuApi> api, bool isModel) {
    const bool isProgram = std::ranges::any_of(tasks, &Task::isProgram);
    for (const char* algorithm : {"winograd", "blas"}) {
        findChild<QWidget*>(algorithm)->setVisible(std::ranges::all_of(tasks, &Task::isOperator));
    }
    offerErrorBudget(isModel);
    threads_->setEnabled(!api && !isProgram);
    device_->setEnabled(!isProgram);
    if (isProgram) {
        device_->setCurrentIndex(0);
    }
    suggestBudget(tasks);
    offerGpus(api);
}

void OptionFields::offerGpus(std::optional<GpuApi> api) {
    if (std::exchange(gpuApi_, api) == api) {
        return;
    }
    for (int item = device_->count(); item-- > 0;) {
        if (const DeviceName name(device_->itemData(item).toString().toStdString()); name.api && name.api != api) {
            device_->removeItem(item);
        }
    }
    device_->setItemText(0, api ? "This machine's first GPU" : "This machine");
    const auto offer = [this, api](const GpuSurvey& survey) {
        for (const Gpu& gpu : api == gpuApi_ ? survey.gpus : std::vector<Gpu>()) {
            if (gpu.api == api) {
                offerChoice(device_, qtText(gpu.key()));
                const int item = device_->findData(qtText(gpu.key()));
                device_->setItemText(item, qtText(concat(gpu.key(), " · ", gpu.name, " · ", textOf(gpu.limits))));
                device_->setItemData(item, plainToolTip(device_->itemText(item)), Qt::ToolTipRole);
                device_->view()->setMinimumWidth(device_->view()->sizeHintForColumn(0));
            }
        }
    };
    if (api) {
        // What is missing is the run's to report.
        fetchInBackground(this, [] { return gpusFor({}, [] {}); }, offer, [](const QString&) {});
    }
}

QWidget* OptionFields::usualPage() {
    auto* earlyStopping = new QSpinBox;
    earlyStopping->setRange(0, 1'000'000);
    earlyStopping->setSingleStep(50);
    earlyStopping->setSpecialValueText("Off");
    earlyStopping->setSuffix(" trials");
    device_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    connect(device_, &QComboBox::currentIndexChanged, this,
            [this](int index) { threads_->setRange(1, index > 0 ? mostRemoteThreads : QThread::idealThreadCount()); });

    QFormLayout* form = makeForm();
    const auto add = [&](const char* option, const QString& title, QWidget* field, const QString& help = {}) {
        bind(option, field, QString(title).remove('&'), help);
        addField(form, title, field);
    };
    addField(form, "&Budget", budget_);
    add("early-stopping", "&Early stopping", earlyStopping, "A task ends after this many trials without a new best.");
    add("tuner", "&Tuner", makeChoices(*findOption("tuner")));
    add("threads", "T&hreads", threads_, "As many as your program will give each kernel.");
    add("device", "&Device", device_, "Where kernels are timed. Add other machines under Tools.");
    add("build-timeout", "B&uild timeout", makeTimeout(), "Automatic is 10 s. A program's follows its baseline.");
    add("run-timeout", "&Run timeout", makeTimeout(), "Automatic is 10 s, or more where the baseline is slow.");
    auto* winograd = new QCheckBox("Allow &Winograd");
    bind("winograd", winograd, "Allow Winograd",
         "It is often faster, but rounds differently from the direct algorithm.");
    auto* blas = new QCheckBox("A&llow BLAS");
    bind("blas", blas, "Allow BLAS",
         "Kernels may call Accelerate on a Mac, or elsewhere the blas_library of the settings file. An export that "
         "holds one needs that library.");
    auto* algorithms = new QHBoxLayout;
    algorithms->setSpacing(16);
    algorithms->addWidget(winograd);
    algorithms->addWidget(blas, 1);
    form->addRow(algorithms);
    addErrorBudget(form);
    return pageOf(form);
}

void OptionFields::addErrorBudget(QFormLayout* form) {
    auto* budget = new QLineEdit;
    budget->setPlaceholderText("None: nothing is lowered");
    bind("max-error", budget, "Max error",
         "Such as 5%. Layers get lower precisions for as long as the model's outputs stay this close to float32's.");
    addField(form, "Ma&x error", budget);
    auto* samples = new QLineEdit;
    samples->setPlaceholderText("An .npz file");
    bind("samples", samples, "Samples",
         "At least 8 real inputs: an array for each input, with a sample along its first axis.");
    addField(form, "Sam&ples", samples, withBrowseButton(samples, [this, samples] {
                 chooseFile(this, "Choose the Samples", QFileDialog::ExistingFile,
                            "NumPy archives (*.npz);;All files (*)", samples->text(),
                            [samples](const QString& path) { samples->setText(path); });
             }));
    usualForm_ = form;
}

void OptionFields::offerErrorBudget(bool isOffered) {
    offersErrorBudget_ = isOffered;
    for (const int row : {usualForm_->rowCount() - 2, usualForm_->rowCount() - 1}) {
        usualForm_->setRowVisible(row, isOffered);
    }
}

QWidget* OptionFields::otherPage() {
    QFormLayout* form = makeForm();
    for (const Option& option : optionTable()) {
        if (option.group == "Budget" ||
            std::ranges::count(fields_, &option, &decltype(fields_)::value_type::first) > 0) {
            continue;
        }
        const QString label = qtText(labelOfOption(option.name));
        QWidget* field = nullptr;
        if (option.kind == Option::Kind::Flag) {
            field = new QCheckBox(label);
            form->addRow(field);
        } else if (!option.choices.empty()) {
            field = makeChoices(option);
            addField(form, label, field);
        } else {
            field = new QLineEdit;
            field->setProperty("placeholderText", option.kind == Option::Kind::Paths ? "None" : "Automatic");
            addField(form, label, field);
        }
        bind(option.name, field, label, qtText(option.help));
    }
    return scrolling(pageOf(form));
}

void OptionFields::present(const Settings& settings, const std::vector<std::string>& devices) {
    const TuningOptions& options = settings.options;
    const bool hasLimit = settings.budget.seconds || settings.budget.trials || settings.budget.trialsPerTask;
    budget_->setBudget(hasLimit ? settings.budget : defaultBudget({Task()}));
    suggestedBudget_ = hasLimit ? std::nullopt : std::optional(budget_->budget());
    device_->clear();
    device_->addItem("This machine", "local");
    for (const std::string& key : devices) {
        device_->addItem(qtText(key), qtText(key));
    }
    showText(device_, qtText(options.device));
    threads_->setMaximum(std::max(threads_->maximum(), options.threads));
    for (const auto& [option, field] : fields_) {
        showText(field, qtText(join(option->get(settings), concat(QDir::listSeparator().toLatin1()))));
    }
    fetchInBackground(
        this, [file = options.settingsFile] { return buildFunctionNames(readToolSettings(file)); },
        [this](const std::vector<std::string>& names) {
            for (const std::string& name : names) {
                offerChoice(findChild<QComboBox*>("build"), qtText(name));
            }
        },
        // A mistake in the file is the run's to report.
        [](const QString&) {});
}

void OptionFields::suggestBudget(const std::vector<Task>& tasks) {
    if (budget_->budget() == suggestedBudget_) {
        budget_->setBudget(defaultBudget(tasks));
        suggestedBudget_ = budget_->budget();
    }
}

Settings OptionFields::settings() const {
    Settings settings{budget_->budget()};
    for (const auto& [option, field] : fields_) {
        if (option->group != "Precision" || offersErrorBudget_) {
            readField(*option, field, settings);
        }
    }
    validate(settings.options);
    return settings;
}

} // namespace tw::ui
