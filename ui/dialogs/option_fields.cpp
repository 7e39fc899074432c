#include "ui/dialogs/option_fields.h"

#include "engine/base/error.h"
#include "engine/search/tuner.h"
#include "ui/common/format.h"
#include "ui/common/remedies.h"
#include "ui/common/widgets.h"
#include "ui/dialogs/fields.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDir>
#include <QFormLayout>
#include <QLineEdit>
#include <QScrollArea>
#include <QSpinBox>
#include <QThread>

#include <set>

namespace tw::ui {
namespace {

constexpr int mostRemoteThreads = 256;

QString tunerText(const QString& name) {
    static const QMap<QString, QString> meanings{{"auto", "recommended"}, {"xgb", "cost model"}, {"ga", "genetic"}};
    return meanings.contains(name) ? name + " (" + meanings[name] + ')' : name;
}

/// Takes milliseconds, but shows no trailing zeros.
class SecondsBox : public QDoubleSpinBox {
public:
    QString textFromValue(double value) const override {
        return locale().toString(value, 'f', QLocale::FloatingPointShortest).remove(locale().groupSeparator());
    }
};

QDoubleSpinBox* makeSeconds(const char* object, const QString& spoken, double least) {
    auto* box = named(new SecondsBox, object, spoken);
    box->setDecimals(3);
    box->setRange(least, 86'400);
    box->setSuffix(" s");
    return box;
}

/// Whether the first tab has it.
bool isUsual(const Option& option) {
    static const std::set<std::string> names{"tuner", "threads", "device", "build-timeout", "run-timeout", "winograd"};
    return option.group == "Budget" || names.contains(option.name);
}

QWidget* pageOf(QFormLayout* form) {
    auto* page = new QWidget;
    form->setContentsMargins(0, 10, 2, 0);
    page->setLayout(form);
    return page;
}

void readField(const Option& option, const QWidget* field, Settings& settings) {
    if (const auto* box = qobject_cast<const QCheckBox*>(field)) {
        option.set(settings, box->isChecked() ? "true" : "false");
        return;
    }
    const QString text = field->property("text").toString().trimmed();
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

OptionFields::OptionFields()
    : budget_(new BudgetField),
      earlyStopping_(named(new QSpinBox, "earlyStopping", "Leave a task after this many trials without a gain")),
      tuner_(named(new QComboBox, "tuner", "Tuner")), threads_(named(new QSpinBox, "threads", "Threads")),
      device_(named(new QComboBox, "device", "Device")),
      buildTimeout_(makeSeconds("buildTimeout", "Build timeout", 0.001)),
      runTimeout_(makeSeconds("runTimeout", "Run timeout", 0)),
      winograd_(named(new QCheckBox("Allow &Winograd"), "winograd", "Allow Winograd")) {
    styleTabs(this, "Options");
    setObjectName("options");
    setRole(tabBar(), "");
    addTab(usualPage(), "How");
    addTab(otherPage(), "More options");
    present({}, {});

    connect(budget_, &BudgetField::changed, this, &OptionFields::changed);
    connect(winograd_, &QCheckBox::toggled, this, &OptionFields::changed);
    for (QComboBox* box : {tuner_, device_}) {
        connect(box, &QComboBox::currentIndexChanged, this, &OptionFields::changed);
    }
    for (QSpinBox* box : {earlyStopping_, threads_}) {
        connect(box, &QSpinBox::valueChanged, this, &OptionFields::changed);
    }
    for (QDoubleSpinBox* box : {buildTimeout_, runTimeout_}) {
        connect(box, &QDoubleSpinBox::valueChanged, this, &OptionFields::changed);
    }
}

void OptionFields::offerAlgorithms(bool offered) {
    winograd_->setVisible(offered);
}

QWidget* OptionFields::usualPage() {
    earlyStopping_->setRange(0, 1'000'000);
    earlyStopping_->setSingleStep(50);
    earlyStopping_->setSpecialValueText("Off");
    earlyStopping_->setSuffix(" trials");
    earlyStopping_->setToolTip("A task ends after this many trials without a new best.");
    for (const std::string& name : tunerNames()) {
        tuner_->addItem(tunerText(qtText(name)), qtText(name));
    }
    threads_->setToolTip("As many as your program will give each kernel.");
    device_->setToolTip("Where kernels are timed. Add other machines under Tools.");
    device_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    connect(device_, &QComboBox::currentIndexChanged, this,
            [this](int index) { threads_->setRange(1, index > 0 ? mostRemoteThreads : QThread::idealThreadCount()); });
    runTimeout_->setSpecialValueText("Automatic");
    runTimeout_->setToolTip("Automatic is 10 s, or more where the baseline is slow.");
    winograd_->setToolTip("It is often faster, but rounds differently from the direct algorithm.");

    QFormLayout* form = makeForm();
    addField(form, "&Budget", budget_);
    addField(form, "&Early stopping", earlyStopping_);
    addField(form, "&Tuner", tuner_);
    addField(form, "T&hreads", threads_);
    addField(form, "&Device", device_);
    addField(form, "B&uild timeout", buildTimeout_);
    addField(form, "&Run timeout", runTimeout_);
    form->addRow(winograd_);
    return pageOf(form);
}

QWidget* OptionFields::otherPage() {
    QFormLayout* form = makeForm();
    for (const Option& option : optionTable()) {
        if (isUsual(option)) {
            continue;
        }
        const QString label = qtText(labelOfOption(option.name));
        QWidget* field = nullptr;
        if (option.kind == Option::Kind::Flag) {
            auto* box = new QCheckBox(label);
            connect(box, &QCheckBox::toggled, this, &OptionFields::changed);
            form->addRow(field = box);
        } else {
            auto* edit = new QLineEdit;
            edit->setPlaceholderText(option.kind == Option::Kind::Paths ? "None" : "Automatic");
            connect(edit, &QLineEdit::textChanged, this, &OptionFields::changed);
            addField(form, label, field = edit);
        }
        named(field, option.name.c_str(), label)->setToolTip(plainToolTip(qtText(option.help)));
        others_.emplace_back(&option, field);
    }
    auto* scroller = new QScrollArea;
    scroller->setWidget(pageOf(form));
    scroller->setWidgetResizable(true);
    scroller->setFrameShape(QFrame::NoFrame);
    scroller->setFocusPolicy(Qt::NoFocus);
    return scroller;
}

void OptionFields::present(const Settings& settings, const std::vector<std::string>& devices) {
    const TuningOptions& options = settings.options;
    const bool hasLimit = settings.budget.seconds || settings.budget.trials || settings.budget.trialsPerTask;
    budget_->setBudget(hasLimit ? settings.budget : defaultBudget(1));
    suggestedBudget_ = hasLimit ? std::nullopt : std::optional(budget_->budget());
    earlyStopping_->setValue(static_cast<int>(settings.budget.earlyStopping.value_or(0)));
    tuner_->setCurrentIndex(std::max(tuner_->findData(qtText(options.tuner)), 0));
    device_->clear();
    device_->addItem("This machine", "local");
    for (const std::string& key : devices) {
        device_->addItem(qtText(key), qtText(key));
    }
    if (device_->findData(qtText(options.device)) < 0) {
        device_->addItem(qtText(options.device), qtText(options.device));
    }
    device_->setCurrentIndex(device_->findData(qtText(options.device)));
    threads_->setMaximum(std::max(threads_->maximum(), options.threads));
    threads_->setValue(options.threads);
    buildTimeout_->setValue(options.buildTimeoutSeconds);
    runTimeout_->setValue(options.runTimeoutSeconds.value_or(0));
    winograd_->setChecked(options.winograd);
    for (const auto& [option, field] : others_) {
        QStringList texts;
        for (const std::string& text : option->get(settings)) {
            texts << qtText(text);
        }
        if (option->kind == Option::Kind::Flag) {
            field->setProperty("checked", texts.contains("true"));
        } else {
            field->setProperty("text", texts.join(QDir::listSeparator()));
        }
    }
}

void OptionFields::suggestBudget(std::size_t tasks) {
    if (budget_->budget() == suggestedBudget_) {
        budget_->setBudget(defaultBudget(tasks));
        suggestedBudget_ = budget_->budget();
    }
}

Settings OptionFields::settings() const {
    Settings settings{budget_->budget()};
    if (earlyStopping_->value() > 0) {
        settings.budget.earlyStopping = earlyStopping_->value();
    }
    TuningOptions& options = settings.options;
    options.tuner = tuner_->currentData().toString().toStdString();
    options.threads = threads_->value();
    options.device = device_->currentData().toString().toStdString();
    options.winograd = winograd_->isChecked();
    options.buildTimeoutSeconds = buildTimeout_->value();
    if (runTimeout_->value() > 0) {
        options.runTimeoutSeconds = runTimeout_->value();
    }
    for (const auto& [option, field] : others_) {
        readField(*option, field, settings);
    }
    validate(options);
    return settings;
}

} // namespace tw::ui
