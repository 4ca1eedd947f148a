install_data('report.schema.json', 'workflow.schema.json')
