foreach name : ['store', 'row', 'reader', 'timeline', 'chrome', 'round-trip', 'endless']
  tests += {'name': 'trace-' + name, 'sources': files(name + '.c', 'script.c')}
endforeach
