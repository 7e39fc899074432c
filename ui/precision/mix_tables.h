#pragma once

class QAction;
class QWidget;

namespace tw::ui {

class MixSelection;

QWidget* makeMixTable(MixSelection* selection, QAction* exportMix);
/// The layers of the selected mix.
QWidget* makeMixLayerTable(MixSelection* selection);

} // namespace tw::ui
