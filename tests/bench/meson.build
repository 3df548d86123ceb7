foreach name : ['link-rate']
  tests += {'name': 'bench-' + name, 'sources': files(name + '.c', 'cards.c'), 'dependencies': [simcard_client]}
endforeach
