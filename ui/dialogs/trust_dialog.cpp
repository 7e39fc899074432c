#include "ui/dialogs/trust_dialog.h"

#include "ui/dialogs/fields.h"

#include <QApplication>
#include <QPlainTextEdit>
#include <QPushButton>

namespace tw::ui {

void askToTrust(QWidget* parent, const QString& commands, const std::function<void(bool)>& answer) {
    // It must lie above the New Run dialog.
    QWidget* above = QApplication::activeModalWidget() != nullptr ? QApplication::activeModalWidget() : parent;
    auto* dialog =
        new Dialog(above, "Run These Commands?", "trustDialog", "", makeButton("Run them", "trustCommands", "primary"));
    auto* shown = named(new QPlainTextEdit(commands), "commandsToTrust", "The commands");
    styleAsCode(shown);
    dialog->layOut({makeParagraph("This kernel file starts programs, which can do all that you can. Run it only if you "
                                  "trust these commands and the files that they name. If the commands change, you are "
                                  "asked again before the next run."),
                    {shown, 1}},
                   12);
    dialog->resize(QSize(48, 22) * dialog->fontMetrics().height());
    // An Enter that was meant for the dialog before must not agree. Without another default, Qt would make it.
    dialog->acceptButton()->setAutoDefault(false);
    dialog->acceptButton()->setDefault(false);
    dialog->findChild<QPushButton*>("cancel")->setDefault(true);
    shown->setFocus();
    QObject::connect(dialog->acceptButton(), &QPushButton::clicked, dialog, &QDialog::accept);
    QObject::connect(dialog, &QDialog::finished, parent, [answer](int result) { answer(result == QDialog::Accepted); });
    dialog->open();
}

} // namespace tw::ui
