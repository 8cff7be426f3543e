{{ project_model('sepsimart_observations', {
    'stay_id': 'string',
    'concept': 'string',
    'observed_at': type_local_timestamp(),
    'value': 'double',
    'qualifier': 'string',
    'level': 'string',
}) }}
