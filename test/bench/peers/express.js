// Reads the body and answers. It keeps nothing.
import express from 'express';

express()
  .post('/webhooks/pied', express.raw({ type: () => true, limit: '1mb' }), (_, response) => response.end())
  .listen(process.env.PORT, '127.0.0.1', () => console.log('web is listening'));
