test_environment += {'RIFFLE_WORKBENCH': workbench.full_path()}

desk = declare_dependency(
  link_with: static_library('desk', 'chooser.c', 'desk.c', 'screen.c', '../trace/script.c', dependencies: [harness, toolkit]),
  link_args: get_option('b_sanitize').contains('address') ? ['-Wl,--wrap=files_choose'] : [],
  dependencies: window,
)

foreach name : [
  'chart',
  'match-list',
  'journeys',
  'failures',
  'program',
  'compare',
  'traces',
  'settings',
  'history',
  'foreign',
  'figures',
  'file-options',
  'losses',
]
  tests += {'name': 'ui-' + name, 'sources': files(name + '.c'), 'dependencies': [desk], 'depends': [workbench]}
endforeach
tests += {'name': 'ui-card', 'sources': files('card.c', '../bench/cards.c'), 'dependencies': [desk, simcard_client]}
tests += {'name': 'ui-trace-view', 'sources': files('trace-view.c'), 'dependencies': [desk]}
