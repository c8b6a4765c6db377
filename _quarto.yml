project: {type: default}
