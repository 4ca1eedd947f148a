suites = [{'name': 'pages', 'uses': [reporting]}]
foreach name : ['book', 'funds']
  suites += {'name': name, 'uses': [reporting, libm], 'sources': files('../reports.c', 'examples.c', 'model.c')}
endforeach
